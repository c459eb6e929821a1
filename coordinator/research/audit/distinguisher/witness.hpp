#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

namespace counterchain::audit {

// Some of a block's bits. Bit i is bit i % 8 of byte i / 8.
struct BlockBits {
  std::array<std::uint64_t, 2> words{};

  // One bit, if the two are the same.
  static BlockBits of(std::size_t first, std::size_t second) {
    BlockBits bits;
    for (const std::size_t bit : {first, second}) {
      bits.words[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
    return bits;
  }

  int count() const { return std::popcount(words[0]) + std::popcount(words[1]); }
  // As the block's bytes.
  std::string hex(std::size_t block_size) const;
  bool has(std::size_t bit) const { return (words[bit / 64] >> bit % 64 & 1) != 0; }
  BlockBits operator^(const BlockBits& other) const {
    return {{words[0] ^ other.words[0], words[1] ^ other.words[1]}};
  }
  auto operator<=>(const BlockBits&) const = default;
};

// What tells a cipher from a random permutation. Its figures are from keys and data that the search
// did not see.
struct Witness {
  // Of a differential: for two blocks that differ by `difference`, the ciphertexts' bits in `mask`
  // have the same parity with a chance of (1 + correlation) / 2.
  // Of an integral: over all values of the bits in `difference`, each bit in `mask` sums to zero.
  enum class Kind { differential, integral };

  Kind kind;
  BlockBits difference;
  BlockBits mask;
  double correlation;
  // Pairs, or whole sets.
  std::uint64_t samples;
  // The chance that a random permutation would do as well on those.
  double p_value;
};

// So that thousands of searches find no false witness.
inline constexpr double witness_level = 1e-9;

// In a whole sentence.
std::string describe(const Witness& witness, std::size_t block_size);

}  // namespace counterchain::audit
