// The tests that look for linear relations over GF(2).

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain::nist {
namespace {

constexpr std::size_t matrix_size = 32;

std::size_t rank_of(Bits matrix) {
  std::array<std::uint32_t, matrix_size> rows{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = number_of(matrix.subspan(i * matrix_size, matrix_size));
  }
  std::size_t rank = 0;
  // Clearing a bit from every row, even those that are done, leaves no branch to mispredict.
  for (const std::uint32_t pivot : rows) {
    const std::uint32_t lowest_bit = pivot & -pivot;
    for (std::uint32_t& row : rows) {
      row ^= (row & lowest_bit) != 0 ? pivot : 0;
    }
    rank += pivot != 0 ? 1 : 0;
  }
  return rank;
}

constexpr std::size_t register_block_size = 500;

// One bit of each of many blocks. Every x86-64 and aarch64 has registers this wide.
using Slice = std::uint64_t __attribute__((vector_size(16)));
constexpr std::size_t slice_blocks = 8 * sizeof(Slice);

// For up to slice_blocks blocks at once, the length of the shortest linear feedback shift register
// that makes each, by Berlekamp and Massey's algorithm. It tracks each polynomial's product with
// the block in place of the polynomial, so that a discrepancy is one bit to read.
std::vector<std::size_t> shortest_registers(std::span<const Bits> blocks) {
  std::array<Slice, register_block_size> current{};
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    Slice own{};
    own[block / 64] = std::uint64_t{1} << block % 64;
    for (std::size_t i = 0; i < current.size(); ++i) {
      current[i] |= own & -std::uint64_t{blocks[block][i]};
    }
  }
  // Counted from the current position.
  std::array<Slice, register_block_size> earlier{};
  std::copy(current.begin(), current.end() - 1, earlier.begin() + 1);
  // The position less twice the length, in two's complement.
  std::array<Slice, std::bit_width(register_block_size) + 1> slack{};
  for (std::size_t i = 0; i < current.size(); ++i) {
    const Slice wrong = current[i];
    const Slice grows = wrong & ~slack.back();
    for (std::size_t ahead = 1; i + ahead < current.size(); ++ahead) {
      const Slice corrected = current[i + ahead] ^ (earlier[ahead] & wrong);
      current[i + ahead] = corrected;
      earlier[ahead] ^= corrected & grows;
    }
    // Growing to i + 1 - length complements the slack. Otherwise it rises by one.
    Slice carry = ~grows;
    for (Slice& digit : slack) {
      digit ^= grows | carry;
      carry &= ~digit;
    }
  }
  std::vector<std::size_t> lengths(blocks.size());
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const auto bit = [&](const Slice& digit) { return digit[block / 64] >> block % 64 & 1; };
    std::size_t value = -bit(slack.back());
    for (const Slice& digit : std::views::reverse(slack)) {
      value = value << 1 | bit(digit);
    }
    lengths[block] = (register_block_size - value) / 2;
  }
  return lengths;
}

}  // namespace

PValues rank(Bits bits) {
  // Full rank, one less, and the rest.
  constexpr double full = 0.2887880952;
  constexpr std::array shares{full, 2 * full, 1 - 3 * full};
  std::array<std::uint64_t, shares.size()> counts{};
  for (const Bits matrix : blocks_of(bits, matrix_size * matrix_size)) {
    ++counts[std::min(matrix_size - rank_of(matrix), counts.size() - 1)];
  }
  return fit(counts, shares);
}

PValues linear_complexity(Bits bits) {
  // Centred on half the block. The standard's Appendix B was computed with 0.01047 for the first.
  constexpr std::array shares{0.010417, 0.03125, 0.125, 0.5, 0.25, 0.0625, 0.020833};
  constexpr std::size_t lowest = register_block_size / 2 - shares.size() / 2;
  std::array<std::uint64_t, shares.size()> counts{};
  const std::vector<Bits> blocks = blocks_of(bits, register_block_size);
  for (std::size_t at = 0; at < blocks.size(); at += slice_blocks) {
    const auto some = std::span(blocks).subspan(at, std::min(slice_blocks, blocks.size() - at));
    for (const std::size_t length : shortest_registers(some)) {
      ++counts[std::clamp(length, lowest, lowest + counts.size() - 1) - lowest];
    }
  }
  return fit(counts, shares);
}

}  // namespace counterchain::nist
