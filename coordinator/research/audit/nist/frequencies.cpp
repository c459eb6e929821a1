// The tests that count ones and runs.

#include <algorithm>
#include <cmath>

#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain::nist {
namespace {

// Ones less zeros, in standard deviations.
double imbalance(Bits bits) {
  const auto ones = static_cast<double>(ones_in(bits));
  const auto size = static_cast<double>(bits.size());
  return (2 * ones - size) / std::sqrt(size);
}

struct RunClasses {
  std::size_t block_size;
  // The first class holds the runs up to this length, and the last is open too.
  std::size_t shortest;
  std::vector<double> shares;
};

RunClasses run_classes(std::size_t bits) {
  if (bits < 6272) {
    return {8, 1, {0.21484375, 0.3671875, 0.23046875, 0.1875}};
  }
  if (bits < 750'000) {
    return {128, 4, {0.1174035788, 0.242955959, 0.249363483, 0.17517706, 0.102701071, 0.112398847}};
  }
  return {10'000, 10, {0.0882, 0.2092, 0.2483, 0.1933, 0.1208, 0.0675, 0.0727}};
}

}  // namespace

PValues frequency(Bits bits) { return {normal_p(imbalance(bits))}; }

PValues block_frequency(Bits bits) {
  const std::vector<Bits> blocks = blocks_of(bits, 128);
  double statistic = 0;
  for (const Bits block : blocks) {
    statistic += std::pow(imbalance(block), 2);
  }
  return {chi_square_p(statistic, static_cast<double>(blocks.size()))};
}

PValues runs(Bits bits) {
  const double z = imbalance(bits);
  // The standard fails a sequence this lopsided without counting its runs.
  if (std::abs(z) >= lopsided) {
    return {0};
  }
  Bytes changes(bits.size() - 1);
  xor_bytes(bits.first(changes.size()), bits.subspan(1), changes);
  const std::size_t count = 1 + ones_in(changes);
  const auto size = static_cast<double>(bits.size());
  const double change = (1 - z * z / size) / 2;
  return {normal_p((static_cast<double>(count) - size * change) / (std::sqrt(size) * change))};
}

PValues longest_run(Bits bits) {
  const RunClasses classes = run_classes(bits.size());
  std::vector<std::uint64_t> counts(classes.shares.size());
  for (const Bits block : blocks_of(bits, classes.block_size)) {
    std::size_t longest = classes.shortest;
    std::size_t run = 0;
    for (const std::uint8_t bit : block) {
      run = (run + 1) & -std::size_t{bit};
      longest = std::max(longest, run);
    }
    ++counts[std::min(longest - classes.shortest, counts.size() - 1)];
  }
  return fit(counts, classes.shares);
}

}  // namespace counterchain::nist
