// The tests that look for linear relations over GF(2).

#include <algorithm>
#include <array>
#include <bitset>

#include "coordinator/analysis/nist/tests.hpp"

namespace counterchain::nist {
namespace {

constexpr std::size_t matrix_size = 32;

std::size_t rank_of(Bits matrix) {
  std::array<std::uint32_t, matrix_size> by_leading_bit{};
  std::size_t rank = 0;
  for (std::size_t at = 0; at < matrix.size(); at += matrix_size) {
    std::uint32_t row = number_of(matrix.subspan(at, matrix_size));
    while (row != 0) {
      std::uint32_t& pivot = by_leading_bit[std::bit_width(row) - 1];
      if (pivot == 0) {
        pivot = row;
        ++rank;
      }
      row ^= pivot;
    }
  }
  return rank;
}

constexpr std::size_t register_block_size = 500;

// The length of the shortest linear feedback shift register that makes the block, by
// Berlekamp and Massey's algorithm. It tracks each polynomial's product with the block in place of
// the polynomial, so that a discrepancy is one bit to read. Bit 0 stands for the current position.
std::size_t shortest_register(Bits block) {
  std::bitset<register_block_size + 1> current;
  for (std::size_t i = 0; i < block.size(); ++i) {
    current[i] = block[i] != 0;
  }
  auto earlier = current << 1;
  std::size_t length = 0;
  for (std::size_t i = 0; i < block.size(); ++i) {
    if (current[0]) {
      const auto corrected = current ^ earlier;
      if (2 * length <= i) {
        length = i + 1 - length;
        earlier = current;
      }
      current = corrected;
    }
    current >>= 1;
  }
  return length;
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
  for (const Bits block : blocks_of(bits, register_block_size)) {
    ++counts[std::clamp(shortest_register(block), lowest, lowest + counts.size() - 1) - lowest];
  }
  return fit(counts, shares);
}

}  // namespace counterchain::nist
