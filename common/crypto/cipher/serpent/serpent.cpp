#include "common/crypto/cipher/lanes_tuning.hpp"

#include "common/base/gcrypt.hpp"
#include "common/crypto/cipher/gcrypt_cipher.hpp"
#include "common/crypto/cipher/lanes.hpp"
#include "common/crypto/cipher/serpent/keyed.hpp"
#include "common/crypto/cipher/serpent/rounds.hpp"

namespace counterchain {
namespace {

using namespace serpent_rounds;

struct Words {
  std::uint32_t x[1][4];
};

std::vector<Kernel> reduced_kernels(unsigned rounds) {
  using Scalar = SingleLaneCipher<KeyedSerpent>;
  return followed_by(
      serpent_lane_kernels(rounds),
      scalar_kernel_from(true, maker_of<Scalar>(rounds), key_per_block_of<Scalar>(rounds)));
}

}  // namespace

KeyedSerpent::KeyedSerpent(ByteView key, unsigned round_count) : rounds(round_count) {
  std::uint32_t words[8];
  std::memcpy(words, key.data(), sizeof words);
  expand_key(words, round_keys[0], boxes);
  wipe(words, sizeof words);
}

Block128 KeyedSerpent::encrypt(Block128 block) const {
  auto words = std::bit_cast<Words>(block);
  run_rounds<Direction::encrypt>(words.x, round_keys, rounds, boxes);
  return std::bit_cast<Block128>(words);
}

Block128 KeyedSerpent::decrypt(Block128 block) const {
  auto words = std::bit_cast<Words>(block);
  run_rounds<Direction::decrypt>(words.x, round_keys, rounds, boxes);
  return std::bit_cast<Block128>(words);
}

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
              followed_by(serpent_lane_kernels(all_rounds),
                          scalar_kernel_from(true, std::bind_front(make_gcrypt_scalar, algorithm),
                                             gcrypt_key_per_block(algorithm))),
          .variants = {.keys = {{256, 32}}, .kernels = reduced_kernels}};
}

}  // namespace counterchain
