#include "coordinator/analysis/nist/tests.hpp"

#include <algorithm>
#include <numeric>

#include "coordinator/analysis/significance.hpp"

namespace counterchain::nist {
namespace {

// A product with this adds up a word's bytes in its top one.
constexpr std::uint64_t low_bit_of_each_byte = 0x0101'0101'0101'0101;
// A product with this moves eight bits between one byte and eight, the most significant first.
constexpr std::uint64_t bit_diagonal = 0x8040'2010'0804'0201;

// A limit is about as many sequences as raise the uniformity's chi-square by 1 on ideal data, at
// the worst lengths. tests/bench/false_alarms.cpp measures what comes of them.

// Steps between p-values upset their uniformity, but not Fisher's combination.
constexpr std::uint64_t fisher_limit = least_for_uniformity - 1;
// The standard's own experiments, and as far as the slower tests have been measured.
constexpr std::uint64_t usual_limit = 1000;

// For a statistic that moves in steps, which are finer in longer sequences.
template <std::uint64_t BitsForEach, std::uint64_t Most = usual_limit>
std::uint64_t stepped_limit(std::size_t bits) {
  return std::clamp<std::uint64_t>(bits / BitsForEach, fisher_limit, Most);
}

// For an error that fades faster.
template <std::uint64_t Least>
std::uint64_t square_limit(std::size_t bits) {
  return std::clamp<std::uint64_t>(bits * bits / 1'000'000'000, Least, usual_limit);
}

// The standard's variance is furthest off for words of 6 bits.
std::uint64_t universal_limit(std::size_t bits) { return bits < 904'960 ? 300 : usual_limit; }

std::uint64_t fixed_limit(std::size_t /*bits*/) { return usual_limit; }

}  // namespace

const std::vector<Test>& tests() {
  static const std::vector<Test> table{
      {"frequency", 100, frequency, stepped_limit<75, 10'000>},
      {"block-frequency", 128, block_frequency, stepped_limit<10, 10'000>},
      {"cumulative-sums", 100, cumulative_sums, stepped_limit<40, 10'000>},
      {"runs", 100, runs, stepped_limit<10, 10'000>, normal_p(lopsided)},
      {"longest-run", 128, longest_run, stepped_limit<10>},
      {"rank", 38'912, rank, square_limit<fisher_limit>},
      {"dft", 1000, dft, stepped_limit<1000>},
      // The standard names no least size. With far fewer bits, ideal data fails too often.
      {"non-overlapping-template", 1'000'000, non_overlapping_template, fixed_limit},
      {"overlapping-template", 1'000'000, overlapping_template, fixed_limit},
      {"universal", 387'840, universal, universal_limit},
      // Its statistic is biased, which Fisher's combination shows too.
      {"approximate-entropy", 1 << 16, approximate_entropy, square_limit<1>},
      {"random-excursions", 1'000'000, random_excursions, fixed_limit},
      {"random-excursions-variant", 1'000'000, random_excursions_variant, fixed_limit},
      {"serial", 1 << 19, serial, fixed_limit},
      {"linear-complexity", 1'000'000, linear_complexity, fixed_limit},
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
