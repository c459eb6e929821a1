// The tests that count short patterns of bits.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "coordinator/research/audit/nist/suite.hpp"

namespace counterchain::nist {
namespace {

using Counts = std::vector<std::uint64_t>;

constexpr unsigned template_size = 9;
constexpr std::uint32_t template_count = 1U << template_size;

// How often each pattern of `size` bits ends in `bits`, given the bits that come before.
Counts count_patterns(Bits before, Bits bits, unsigned size) {
  Counts counts(std::size_t{1} << size);
  const std::size_t mask = counts.size() - 1;
  std::size_t window = number_of(before);
  for (const std::uint8_t bit : bits) {
    window = window << 1 | bit;
    ++counts[window & mask];
  }
  return counts;
}

Counts count_templates(Bits block) {
  return count_patterns(block.first(template_size - 1), block.subspan(template_size - 1),
                        template_size);
}

Counts count_in_circle(Bits bits, unsigned size) {
  return count_patterns(bits.last(size - 1), bits, size);
}

// From the counts of a circle's patterns, those of its patterns one bit shorter.
Counts shortened(const Counts& counts) {
  Counts shorter(counts.size() / 2);
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    shorter[i] = counts[2 * i] + counts[2 * i + 1];
  }
  return shorter;
}

bool overlaps_itself(std::uint32_t pattern) {
  for (unsigned shift = 1; shift < template_size; ++shift) {
    if (pattern >> shift == pattern % (template_count >> shift)) {
      return true;
    }
  }
  return false;
}

// In nats.
double entropy_of(const Counts& counts, double total) {
  double entropy = 0;
  for (const std::uint64_t count : counts) {
    const double share = static_cast<double>(count) / total;
    entropy -= count == 0 ? 0 : share * std::log(share);
  }
  return entropy;
}

struct UniversalSetting {
  std::size_t least_bits;
  unsigned word_size;
  double mean;
  double variance;
};

// As far as max_sequence_bits needs.
constexpr std::array<UniversalSetting, 4> universal_settings{{{4'654'080, 9, 8.1764248, 3.311},
                                                              {2'068'480, 8, 7.1836656, 3.238},
                                                              {904'960, 7, 6.1962507, 3.125},
                                                              {0, 6, 5.2177052, 2.954}}};

}  // namespace

PValues non_overlapping_template(Bits bits) {
  constexpr std::size_t block_count = 8;
  const std::size_t block_size = bits.size() / block_count;
  // These templates cannot overlap themselves, so one count of all windows serves them all.
  std::vector<Counts> blocks;
  for (const Bits block : blocks_of(bits, block_size)) {
    blocks.push_back(count_templates(block));
  }
  const double chance = 1.0 / template_count;
  const double mean = static_cast<double>(block_size - template_size + 1) * chance;
  const double variance =
      static_cast<double>(block_size) * chance * (1 - (2 * template_size - 1) * chance);
  PValues p_values;
  for (std::uint32_t pattern = 0; pattern < template_count; ++pattern) {
    if (!overlaps_itself(pattern)) {
      double statistic = 0;
      for (const Counts& counts : blocks) {
        statistic += std::pow(static_cast<double>(counts[pattern]) - mean, 2) / variance;
      }
      p_values.push_back(chi_square_p(statistic, block_count));
    }
  }
  return p_values;
}

PValues overlapping_template(Bits bits) {
  // The exact shares. The standard's Appendix B was computed from an older approximation.
  constexpr std::array shares{0.364091, 0.185659, 0.139381, 0.100571, 0.0704323, 0.139865};
  std::array<std::uint64_t, shares.size()> counts{};
  for (const Bits block : blocks_of(bits, 1032)) {
    ++counts[std::min<std::size_t>(count_templates(block).back(), counts.size() - 1)];
  }
  return fit(counts, shares);
}

PValues universal(Bits bits) {
  const UniversalSetting& setting = *std::ranges::find_if(
      universal_settings, [&](const auto& row) { return bits.size() >= row.least_bits; });
  std::vector<std::size_t> last_seen(std::size_t{1} << setting.word_size);
  const std::size_t warm_up = 10 * last_seen.size();
  const std::size_t words = bits.size() / setting.word_size;
  double sum = 0;
  for (std::size_t i = 1; i <= words; ++i) {
    std::size_t& seen =
        last_seen[number_of(bits.subspan((i - 1) * setting.word_size, setting.word_size))];
    sum += i > warm_up ? std::log2(static_cast<double>(i - seen)) : 0;
    seen = i;
  }
  const auto tested = static_cast<double>(words - warm_up);
  const double size = setting.word_size;
  const double factor = 0.7 - 0.8 / size + (4 + 32 / size) * std::pow(tested, -3 / size) / 15;
  return {
      normal_p((sum / tested - setting.mean) / (factor * std::sqrt(setting.variance / tested)))};
}

PValues approximate_entropy(Bits bits) {
  constexpr unsigned size = 10;
  const auto total = static_cast<double>(bits.size());
  const Counts longer = count_in_circle(bits, size + 1);
  const double next_bit = entropy_of(longer, total) - entropy_of(shortened(longer), total);
  return {chi_square_p(2 * total * (std::numbers::ln2 - next_bit), 1 << size)};
}

PValues serial(Bits bits) {
  constexpr unsigned size = 16;
  Counts counts = count_in_circle(bits, size);
  std::array<double, 3> psi{};
  for (double& statistic : psi) {
    statistic = chi_square(counts);
    counts = shortened(counts);
  }
  return {chi_square_p(psi[0] - psi[1], 1 << (size - 1)),
          chi_square_p(psi[0] - 2 * psi[1] + psi[2], 1 << (size - 2))};
}

}  // namespace counterchain::nist
