// Serpent with any number of its rounds.
#include "common/cipher/lanes_tuning.hpp"

#include "common/cipher/serpent/keyed.hpp"
#include "common/cipher/serpent/rounds.hpp"

namespace counterchain {
namespace {

struct State {
  std::uint32_t x[4];
};

template <Direction Way, int... Box>
[[gnu::always_inline]] inline void substitute(State& state, unsigned round,
                                              std::integer_sequence<int, Box...> /*boxes*/) {
  if constexpr (Way == Direction::encrypt) {
    ((round % 8 == Box ? serpent_rounds::sbox<Box>(state.x) : void()), ...);
  } else {
    ((round % 8 == Box ? serpent_rounds::inverse_sbox<Box>(state.x) : void()), ...);
  }
}

class ReducedSerpent {
 public:
  ReducedSerpent(ByteView key, unsigned rounds) : whole_(key), rounds_(rounds) {}

  Block128 encrypt(Block128 block) const {
    auto state = std::bit_cast<State>(block);
    for (unsigned round = 0; round < rounds_; ++round) {
      if (round != 0) {
        serpent_rounds::mix(state.x);
      }
      add_key(state, round);
      substitute<Direction::encrypt>(state, round, serpent_rounds::boxes);
    }
    add_key(state, rounds_);
    return std::bit_cast<Block128>(state);
  }

  Block128 decrypt(Block128 block) const {
    auto state = std::bit_cast<State>(block);
    add_key(state, rounds_);
    for (unsigned round = rounds_; round-- > 0;) {
      substitute<Direction::decrypt>(state, round, serpent_rounds::boxes);
      add_key(state, round);
      if (round != 0) {
        serpent_rounds::unmix(state.x);
      }
    }
    return std::bit_cast<Block128>(state);
  }

 private:
  void add_key(State& state, unsigned round) const {
    serpent_rounds::add_key(state.x, whole_.round_keys[0][round]);
  }

  KeyedSerpent whole_;
  unsigned rounds_;
};

}  // namespace

std::vector<Kernel> reduced_serpent_kernels(unsigned rounds) {
  using Scalar = SingleLaneCipher<ReducedSerpent>;
  return {scalar_kernel_from(true, maker_of<Scalar>(rounds), key_per_block_of<Scalar>(rounds))};
}

}  // namespace counterchain
