#include "coordinator/analysis/nist/tests.hpp"

#include "coordinator/analysis/significance.hpp"

namespace counterchain::nist {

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
  for (std::size_t i = 0; i < bits.size(); ++i) {
    bits[i] = (bytes[i / 8] >> (7 - i % 8)) & 1;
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

std::uint32_t number_of(Bits bits) {
  std::uint32_t number = 0;
  for (const std::uint8_t bit : bits) {
    number = number << 1 | bit;
  }
  return number;
}

PValues fit(std::span<const std::uint64_t> counts, std::span<const double> shares) {
  return {chi_square_p(chi_square(counts, shares), static_cast<double>(counts.size() - 1))};
}

}  // namespace counterchain::nist
