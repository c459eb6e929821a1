#include "common/base/gcrypt.hpp"
#include "common/cipher/gcrypt_cipher.hpp"
#include "common/cipher/lanes.hpp"
#include "common/cipher/serpent/keyed.hpp"

namespace counterchain {

Cipher serpent() {
  constexpr int algorithm = GCRY_CIPHER_SERPENT256;
  return {.name = "serpent",
          .block_size = 16,
          .key_size = 32,
          .weakness = {},
          .gcrypt_algorithm = algorithm,
          // NESSIE, set 1, vector 0.
          .known_answer = {"8000000000000000000000000000000000000000000000000000000000000000",
                           "00000000000000000000000000000000", "a223aa1288463c0e2be38ebd825616c0"},
          .kernels =
              followed_by(serpent_lane_kernels(),
                          scalar_kernel_from(true, std::bind_front(make_gcrypt_scalar, algorithm),
                                             gcrypt_key_per_block(algorithm))),
          .variants = {.keys = {{256, 32}}, .kernels = reduced_serpent_kernels}};
}

}  // namespace counterchain
