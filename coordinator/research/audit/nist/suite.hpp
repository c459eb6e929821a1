#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "coordinator/research/audit/statistics.hpp"

// The 15 tests of NIST SP 800-22 revision 1a, with its default parameters.
namespace counterchain::nist {

// One bit to a byte.
using Bits = ByteView;
using PValues = std::vector<double>;

inline constexpr std::size_t usual_sequence_bits = 1'000'000;
inline constexpr std::size_t max_sequence_bits = 10'000'000;
// The standard judges the uniformity of no fewer p-values.
inline constexpr std::uint64_t least_for_uniformity = 55;

struct Test {
  std::string_view name;
  std::size_t least_bits;
  // Needs least_bits. Gives nothing if the test still does not apply to this sequence.
  PValues (*run)(Bits);
  // Its p-values are only roughly uniform, which ideal data shows in more sequences than this.
  std::uint64_t (*limit)(std::size_t bits);
  // Where a p-value of 0 is only a placeholder, the chance that ideal data gets it.
  double chance_of_zero = 0;
};

const std::vector<Test>& tests();

// The most significant bit of each byte comes first.
Bytes unpack_bits(ByteView bytes);

PValues frequency(Bits bits);
PValues block_frequency(Bits bits);
// Gives 0 if the ones outnumber the zeros, or the reverse, by this many standard deviations.
inline constexpr double lopsided = 4;
PValues runs(Bits bits);
PValues longest_run(Bits bits);

// Forward, then backward.
PValues cumulative_sums(Bits bits);
// For the states -4 to 4, and -9 to 9, without 0. A walk with fewer cycles gives none.
inline constexpr std::size_t least_cycles = 500;
PValues random_excursions(Bits bits);
PValues random_excursions_variant(Bits bits);

// For the 148 templates, in rising order.
PValues non_overlapping_template(Bits bits);
PValues overlapping_template(Bits bits);
PValues universal(Bits bits);
PValues approximate_entropy(Bits bits);
PValues serial(Bits bits);

PValues rank(Bits bits);
PValues linear_complexity(Bits bits);

PValues dft(Bits bits);
// About the most bytes that it holds for so many bits. No other test needs as many.
std::size_t dft_memory(std::size_t bits);

// What the tests share.

// The whole blocks of that size.
std::vector<Bits> blocks_of(Bits bits, std::size_t size);
std::size_t ones_in(Bits bits);
// At most 32 bits, the first being the most significant.
std::uint32_t number_of(Bits bits);
// The chi-square test of classes that have those shares.
PValues fit(std::span<const std::uint64_t> counts, std::span<const double> shares);

// Their results over many sequences.

// A sequence passes with a p-value of at least this.
inline constexpr double sequence_level = 0.01;
inline constexpr std::uint64_t no_limit = UINT64_MAX;

// One of a test's p-values over any number of sequences, in constant space.
class Tally {
 public:
  // Fisher's combination takes it as at least `floor`, so that one placeholder cannot decide it.
  void add(double p_value, double floor = 0);

  std::uint64_t sequences() const { return sequences_; }
  std::uint64_t passed() const { return passed_; }
  // One sequence's own p-value, Fisher's combination of a few, or the uniformity of many.
  // Past `limit`, it is that of an average sample of so many.
  double p_value(std::uint64_t limit = no_limit) const;
  // With many sequences, this also weighs the proportion that passed.
  double judged_p_value(std::uint64_t limit = no_limit) const;

 private:
  std::uint64_t sequences_ = 0;
  std::uint64_t passed_ = 0;
  // How many p-values fell in each tenth of [0, 1].
  std::array<std::uint64_t, 10> bins_{};
  double latest_ = 1;
  double sum_of_logs_ = 0;
};

struct Result {
  const Test* test;
  std::size_t sequence_bits;
  std::string_view name = test->name;
  // The most sequences that its evidence counts as.
  std::uint64_t limit = test->limit(sequence_bits);
  // Empty if the test applied to no sequence.
  std::vector<Tally> tallies{};

  // What the test gave for one more sequence.
  void add(const PValues& p_values);
  // Those that the test applied to.
  std::uint64_t sequences() const { return tallies.empty() ? 0 : tallies.front().sequences(); }
  // The share of all its p-values that passed.
  std::optional<double> proportion() const;
  // For the test as a whole, allowing for how many p-values it has.
  std::optional<double> p_value() const;
  // A sentence on why it has no p-value, or counts as fewer sequences. Otherwise empty.
  std::string note() const;
};

// For each test, what it gives for one sequence.
std::vector<PValues> run_tests(ByteView sequence);

// As many of `threads` as can test sequences of that size within 2 GiB, and at least one.
unsigned affordable_threads(std::size_t sequence_bits, unsigned threads);

// Runs every test on each sequence that `next` gives, until it gives an empty one. All are of one
// size. `next` is called on this thread.
std::vector<Result> run_suite(const std::function<Bytes()>& next, unsigned threads);

}  // namespace counterchain::nist
