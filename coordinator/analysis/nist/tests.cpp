#include "coordinator/analysis/nist/tests.hpp"

#include <numeric>

#include "coordinator/analysis/significance.hpp"

namespace counterchain::nist {
namespace {

// A product with this adds up a word's bytes in its top one.
constexpr std::uint64_t low_bit_of_each_byte = 0x0101'0101'0101'0101;
// A product with this moves eight bits between one byte and eight, the most significant first.
constexpr std::uint64_t bit_diagonal = 0x8040'2010'0804'0201;

}  // namespace

const std::vector<Test>& tests() {
  static const std::vector<Test> table{
      {"frequency", 100, frequency},
      {"block-frequency", 128, block_frequency},
      {"cumulative-sums", 100, cumulative_sums},
      {"runs", 100, runs, normal_p(lopsided)},
      {"longest-run", 128, longest_run},
      {"rank", 38'912, rank},
      {"dft", 1000, dft},
      // The standard names no least size. With far fewer bits, ideal data fails too often.
      {"non-overlapping-template", 1'000'000, non_overlapping_template},
      {"overlapping-template", 1'000'000, overlapping_template},
      {"universal", 387'840, universal},
      {"approximate-entropy", 1 << 16, approximate_entropy},
      {"random-excursions", 1'000'000, random_excursions},
      {"random-excursions-variant", 1'000'000, random_excursions_variant},
      {"serial", 1 << 19, serial},
      {"linear-complexity", 1'000'000, linear_complexity},
  };
  return table;
}

Bytes unpack_bits(ByteView bytes) {
  Bytes bits(8 * bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    store_le64(bytes[i] * bit_diagonal >> 7 & low_bit_of_each_byte, &bits[8 * i]);
  }
  return bits;
}

std::vector<Bits> blocks_of(Bits bits, std::size_t size) {
  std::vector<Bits> blocks(bits.size() / size);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i] = bits.subspan(i * size, size);
  }
  return blocks;
}

std::size_t ones_in(Bits bits) {
  std::size_t ones = 0;
  for (; bits.size() >= 8; bits = bits.subspan(8)) {
    ones += load_le64(bits.data()) * low_bit_of_each_byte >> 56;
  }
  return std::accumulate(bits.begin(), bits.end(), ones);
}

std::uint32_t number_of(Bits bits) {
  std::uint32_t number = 0;
  for (; bits.size() >= 8; bits = bits.subspan(8)) {
    number = number << 8 | static_cast<std::uint8_t>(load_le64(bits.data()) * bit_diagonal >> 56);
  }
  for (const std::uint8_t bit : bits) {
    number = number << 1 | bit;
  }
  return number;
}

PValues fit(std::span<const std::uint64_t> counts, std::span<const double> shares) {
  return {chi_square_p(chi_square(counts, shares), static_cast<double>(counts.size() - 1))};
}

}  // namespace counterchain::nist
