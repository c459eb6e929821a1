// AES with any number of its rounds, on any CPU. The sections named are those of FIPS 197.
#include <array>

#include "common/crypto/cipher/lanes_single.hpp"

namespace counterchain {
namespace {

// A column is a word, whose lowest byte is in the first row.
using Columns = std::array<std::uint32_t, 4>;
using Sbox = std::array<std::uint8_t, 256>;

// Multiplies each byte by x (4.2.1).
constexpr std::uint32_t doubled(std::uint32_t word) {
  return (word & 0x7f7f7f7f) << 1 ^ (word >> 7 & 0x01010101) * 0x1b;
}

// 5.1.1. The powers of x + 1 are all the bytes but zero, and give their inverses.
constexpr Sbox sbox = [] {
  std::array<std::uint8_t, 256> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) {
    powers[i] = static_cast<std::uint8_t>(doubled(powers[i - 1]) ^ powers[i - 1]);
  }
  Sbox box{0x63};
  for (std::size_t i = 0; i < 255; ++i) {
    const std::uint8_t inverse = powers[255 - i];
    box[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) {
      box[powers[i]] ^= std::rotl(inverse, turn);
    }
  }
  return box;
}();

constexpr Sbox inverse_sbox = [] {
  Sbox box{};
  for (std::size_t i = 0; i < box.size(); ++i) {
    box[sbox[i]] = static_cast<std::uint8_t>(i);
  }
  return box;
}();

// SubBytes and ShiftRows. Each row comes from `step` columns further on than the row above.
[[gnu::always_inline]] inline Columns substituted(const Columns& state, const Sbox& box,
                                                  std::size_t step) {
  Columns result{};
  for (std::size_t column = 0; column < 4; ++column) {
    for (std::size_t row = 0; row < 4; ++row) {
      const std::uint32_t source = state[(column + step * row) % 4];
      result[column] |= std::uint32_t{box[source >> 8 * row & 0xff]} << 8 * row;
    }
  }
  return result;
}

constexpr std::uint32_t mixed(std::uint32_t column) {
  const std::uint32_t pairs = column ^ std::rotr(column, 8);
  return doubled(pairs) ^ std::rotr(column, 8) ^ std::rotr(pairs, 16);
}

// The inverse's polynomial is that of MixColumns times {04}x^2 + {05}.
constexpr std::uint32_t unmixed(std::uint32_t column) {
  return mixed(column ^ doubled(doubled(column ^ std::rotr(column, 16))));
}

class ReducedAes {
 public:
  // 5.2.
  ReducedAes(ByteView key, unsigned rounds) : rounds_(rounds) {
    const std::size_t key_words = key.size() / 4;
    std::memcpy(keys_.data(), key.data(), key.size());
    std::uint32_t round_constant = 1;
    for (std::size_t i = key_words; i < 4 * (rounds_ + 1); ++i) {
      std::uint32_t word = keys_[i - 1];
      if (i % key_words == 0) {
        word = substituted({std::rotr(word, 8)}, sbox, 0)[0] ^ round_constant;
        round_constant = doubled(round_constant);
      } else if (key_words == 8 && i % key_words == 4) {
        word = substituted({word}, sbox, 0)[0];
      }
      keys_[i] = word ^ keys_[i - key_words];
    }
  }

  Block128 encrypt(Block128 block) const {
    auto state = std::bit_cast<Columns>(block);
    for (std::size_t round = 0; round < rounds_; ++round) {
      for (std::size_t i = 0; i < 4; ++i) {
        state[i] = (round == 0 ? state[i] : mixed(state[i])) ^ keys_[4 * round + i];
      }
      state = substituted(state, sbox, 1);
    }
    return std::bit_cast<Block128>(state) ^ last_key();
  }

  Block128 decrypt(Block128 block) const {
    auto state = std::bit_cast<Columns>(block ^ last_key());
    for (std::size_t round = rounds_; round-- > 0;) {
      state = substituted(state, inverse_sbox, 3);
      for (std::size_t i = 0; i < 4; ++i) {
        state[i] ^= keys_[4 * round + i];
        state[i] = round == 0 ? state[i] : unmixed(state[i]);
      }
    }
    return std::bit_cast<Block128>(state);
  }

 private:
  Block128 last_key() const {
    return Block128::load(reinterpret_cast<const std::uint8_t*>(&keys_[4 * rounds_]));
  }

  std::size_t rounds_;
  std::array<std::uint32_t, 60> keys_{};
};

}  // namespace

Kernel reduced_aes_scalar(unsigned rounds) {
  using Scalar = SingleLaneCipher<ReducedAes>;
  return scalar_kernel_from(false, maker_of<Scalar>(rounds), key_per_block_of<Scalar>(rounds));
}

}  // namespace counterchain
