#include "coordinator/research/audit/nist/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinator/research/audit/parallel.hpp"

namespace counterchain::nist {
namespace {

// A product with this adds up a word's bytes in its top one.
constexpr std::uint64_t low_bit_of_each_byte = 0x0101'0101'0101'0101;
// A product with this moves eight bits between one byte and eight, the most significant first.
constexpr std::uint64_t bit_diagonal = 0x8040'2010'0804'0201;

// A limit is about as many sequences as raise the uniformity's chi-square by 1 on ideal data, at
// the worst lengths, as measured from 128 to two million bits. tests/bench/false_alarms.cpp
// measures what comes of them, and records the results.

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

void Tally::add(double p_value, double floor) {
  ++sequences_;
  passed_ += p_value >= sequence_level ? 1 : 0;
  ++bins_[std::min(static_cast<std::size_t>(p_value * 10), bins_.size() - 1)];
  latest_ = p_value;
  sum_of_logs_ += std::log(std::max(p_value, floor));
}

double Tally::p_value(std::uint64_t limit) const {
  if (sequences_ == 1) {
    return latest_;
  }
  const std::uint64_t counted = std::min(sequences_, limit);
  const double share = static_cast<double>(counted) / static_cast<double>(sequences_);
  if (counted < least_for_uniformity) {
    return chi_square_p(-2 * sum_of_logs_ * share, 2 * static_cast<double>(counted));
  }
  // Only what exceeds its mean grows with the sample.
  const auto freedom = static_cast<double>(bins_.size() - 1);
  return chi_square_p(chi_square(bins_) * share + freedom * (1 - share), freedom);
}

double Tally::judged_p_value(std::uint64_t limit) const {
  if (sequences_ < least_for_uniformity) {
    return p_value(limit);
  }
  // A few bad sequences hardly move an average, so here all count. Those past the limit may miss
  // the level twice as often, which is more than any approximation makes them.
  const double share =
      static_cast<double>(std::min(sequences_, limit)) / static_cast<double>(sequences_);
  const double proportion_p =
      binomial_p(sequences_ - passed_, sequences_, sequence_level * (2 - share));
  // Fisher's combination misses a generator that repeats one sequence. However coarse a test is,
  // ideal data puts far fewer than half of its p-values in any tenth.
  const double crowding_p =
      limit < least_for_uniformity ? binomial_p(std::ranges::max(bins_), sequences_, 0.5) : 1;
  return smallest_of_p(std::min({p_value(limit), proportion_p, crowding_p}), 2);
}

void Result::add(const PValues& p_values) {
  tallies.resize(std::max(tallies.size(), p_values.size()));
  for (std::size_t i = 0; i < p_values.size(); ++i) {
    tallies[i].add(p_values[i], test->chance_of_zero);
  }
}

std::optional<double> Result::proportion() const {
  if (tallies.empty()) {
    return std::nullopt;
  }
  std::uint64_t passed = 0;
  for (const Tally& tally : tallies) {
    passed += tally.passed();
  }
  return static_cast<double>(passed) / static_cast<double>(sequences() * tallies.size());
}

std::optional<double> Result::p_value() const {
  if (tallies.empty()) {
    return std::nullopt;
  }
  double smallest = 1;
  for (const Tally& tally : tallies) {
    smallest = std::min(smallest, tally.judged_p_value(limit));
  }
  return smallest_of_p(smallest, tallies.size());
}

std::string Result::note() const {
  if (sequence_bits < test->least_bits) {
    return fmt::format("Needs sequences of {} bits.", test->least_bits);
  }
  if (tallies.empty()) {
    return fmt::format("Needs a sequence whose walk has {} cycles.", least_cycles);
  }
  if (sequences() > limit) {
    return fmt::format("Its {} sequences count as {}, as far as its approximation is trusted.",
                       sequences(), limit);
  }
  return {};
}

std::vector<PValues> run_tests(ByteView sequence) {
  const Bytes bits = unpack_bits(sequence);
  std::vector<PValues> p_values;
  for (const Test& test : tests()) {
    p_values.push_back(bits.size() >= test.least_bits ? test.run(bits) : PValues());
  }
  return p_values;
}

unsigned affordable_threads(std::size_t sequence_bits, unsigned threads) {
  constexpr std::size_t memory_budget = 2048 * mebibyte;
  const std::size_t fitting = memory_budget / (sequence_bits + dft_memory(sequence_bits));
  return static_cast<unsigned>(std::clamp<std::size_t>(fitting, 1, threads));
}

std::vector<Result> run_suite(const std::function<Bytes()>& next, unsigned threads) {
  Bytes sequence = next();
  std::vector<Result> results;
  for (const Test& test : tests()) {
    results.push_back({&test, 8 * sequence.size()});
  }
  while (!sequence.empty()) {
    threads = affordable_threads(8 * sequence.size(), threads);
    // Enough that threads seldom wait for the slowest, and are worth starting.
    const std::size_t batch_size =
        threads * std::clamp<std::size_t>(64 * kibibyte / sequence.size(), 4, 64);
    std::vector<Bytes> batch;
    for (; !sequence.empty() && batch.size() < batch_size; sequence = next()) {
      batch.push_back(std::move(sequence));
    }
    const auto test_one = [&](std::size_t i) { return run_tests(batch[i]); };
    for (const auto& p_values : map_in_parallel(batch.size(), threads, test_one)) {
      for (std::size_t test = 0; test < results.size(); ++test) {
        results[test].add(p_values[test]);
      }
    }
  }
  return results;
}

}  // namespace counterchain::nist
