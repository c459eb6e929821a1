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

template <Direction Way, int... Box>
[[gnu::always_inline]] inline void substitute_in(Words& state, unsigned round,
                                                 std::integer_sequence<int, Box...> /*boxes*/) {
  ((round % 8 == Box ? substitute<Way, Box>(state.x[0], state.x[0]) : void()), ...);
}

// Serpent with any number of its rounds.
class ReducedSerpent {
 public:
  ReducedSerpent(ByteView key, unsigned rounds) : whole_(key), rounds_(rounds) {}

  Block128 encrypt(Block128 block) const {
    auto state = std::bit_cast<Words>(block);
    for (unsigned round = 0; round < rounds_; ++round) {
      if (round != 0) {
        mix(state.x[0]);
      }
      add_round_key(state, round);
      substitute_in<Direction::encrypt>(state, round, boxes);
    }
    add_round_key(state, rounds_);
    return std::bit_cast<Block128>(state);
  }

  Block128 decrypt(Block128 block) const {
    auto state = std::bit_cast<Words>(block);
    add_round_key(state, rounds_);
    for (unsigned round = rounds_; round-- > 0;) {
      substitute_in<Direction::decrypt>(state, round, boxes);
      add_round_key(state, round);
      if (round != 0) {
        unmix(state.x[0]);
      }
    }
    return std::bit_cast<Block128>(state);
  }

 private:
  void add_round_key(Words& state, unsigned round) const {
    add_key(state.x[0], whole_.round_keys[0][round]);
  }

  KeyedSerpent whole_;
  unsigned rounds_;
};

std::vector<Kernel> reduced_kernels(unsigned rounds) {
  using Scalar = SingleLaneCipher<ReducedSerpent>;
  return {scalar_kernel_from(true, maker_of<Scalar>(rounds), key_per_block_of<Scalar>(rounds))};
}

}  // namespace

KeyedSerpent::KeyedSerpent(ByteView key) {
  std::uint32_t words[8];
  std::memcpy(words, key.data(), sizeof words);
  expand_key(words, round_keys[0], boxes);
  wipe(words, sizeof words);
}

Block128 KeyedSerpent::encrypt(Block128 block) const {
  auto words = std::bit_cast<Words>(block);
  run_all<Direction::encrypt>(words.x, round_keys, boxes);
  return std::bit_cast<Block128>(words);
}

Block128 KeyedSerpent::decrypt(Block128 block) const {
  auto words = std::bit_cast<Words>(block);
  run_all<Direction::decrypt>(words.x, round_keys, boxes);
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
              followed_by(serpent_lane_kernels(),
                          scalar_kernel_from(true, std::bind_front(make_gcrypt_scalar, algorithm),
                                             gcrypt_key_per_block(algorithm))),
          .variants = {.keys = {{256, 32}}, .kernels = reduced_kernels}};
}

}  // namespace counterchain
