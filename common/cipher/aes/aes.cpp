#include "common/cipher/aes/aes.hpp"

#include "common/base/gcrypt.hpp"
#include "common/cipher/gcrypt_cipher.hpp"

namespace counterchain {
namespace {

// The known answers are those of FIPS 197, appendix C.
Cipher aes(std::string_view name, std::size_t key_size, int algorithm, std::string_view answer) {
  constexpr std::string_view key =
      "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
  return {.name = name,
          .block_size = 16,
          .key_size = key_size,
          .weakness = {},
          .gcrypt_algorithm = algorithm,
          .known_answer = {key.substr(0, 2 * key_size), "00112233445566778899aabbccddeeff", answer},
          .kernels = {{scalar_kernel, false, std::bind_front(make_gcrypt_scalar, algorithm),
                       key_size == 32 ? gcrypt_key_per_block(algorithm) : nullptr}}};
}

}  // namespace

Cipher aes_128() {
  return aes("aes-128", 16, GCRY_CIPHER_AES128, "69c4e0d86a7b0430d8cdb78070b4c55a");
}
Cipher aes_192() {
  return aes("aes-192", 24, GCRY_CIPHER_AES192, "dda97ca4864cdfe06eaf70a0ec0d7191");
}
Cipher aes_256() {
  return aes("aes-256", 32, GCRY_CIPHER_AES256, "8ea2b7ca516745bfeafc49904b496089");
}

}  // namespace counterchain
