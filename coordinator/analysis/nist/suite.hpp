#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "coordinator/analysis/nist/tests.hpp"

namespace counterchain::nist {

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
