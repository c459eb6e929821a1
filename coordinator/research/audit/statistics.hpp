#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/base/bytes.hpp"

namespace counterchain {

// Each function named `..._p` gives the chance that ideal random data would be at least as extreme.

// Two-sided.
double normal_p(double z);
double chi_square_p(double statistic, double degrees_of_freedom);
// Also small when the fit is too good.
double two_sided_chi_square_p(double statistic, double degrees_of_freedom);
// Of at least that many successes.
double binomial_p(std::uint64_t successes, std::uint64_t trials, double chance);
double two_sided_binomial_p(std::uint64_t successes, std::uint64_t trials, double chance);
// For the smallest of several p-values: Bonferroni's bound, which needs no independence.
double smallest_of_p(double smallest, std::size_t count);

// The z whose normal_p() is `p`.
double normal_bound(double p);
// The same for Student's t.
double student_bound(double p, double degrees_of_freedom);

// Pearson's statistic. Without `shares`, all classes are equally likely.
double chi_square(std::span<const std::uint64_t> counts, std::span<const double> shares = {});

enum class Grade { pass, fail, not_applicable };

std::string_view name_of(Grade grade);
inline Grade pass_if(bool condition) { return condition ? Grade::pass : Grade::fail; }
Grade grade_of(std::optional<double> p_value, double level);

// How often each value occurs.
class Histogram {
 public:
  Histogram() : Histogram(256) {}
  explicit Histogram(std::size_t values) : counts_(values) {}
  explicit Histogram(ByteView bytes) : Histogram() { add(bytes); }

  template <typename Values>
  void add(const Values& values) {
    std::uint64_t* counts = counts_.data();
    for (const auto value : values) {
      ++counts[value];
    }
    total_ += values.size();
  }

  std::size_t size() const { return counts_.size(); }
  const std::vector<std::uint64_t>& counts() const { return counts_; }
  // Those of neighbouring values added up, to at most that many.
  std::vector<std::uint64_t> grouped(std::size_t most) const;
  std::uint64_t total() const { return total_; }
  // In bits for each.
  double entropy() const;
  // Against equal counts.
  double chi_square() const;
  // Two-sided. Nothing with fewer than least_total().
  std::optional<double> p_value() const;
  std::uint64_t least_total() const;

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

// Pearson's coefficient between pairs of bytes or samples, from exact sums.
class Correlation {
 public:
  Correlation() = default;
  Correlation(ByteView xs, ByteView ys) { add(xs, ys); }

  // Pairs them off until either runs out.
  template <typename Value>
  void add(std::span<const Value> xs, std::span<const Value> ys) {
    // Bytes may alias the members, which would then be stored at every step.
    Correlation sums = *this;
    const std::size_t count = std::min(xs.size(), ys.size());
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t x = xs[i];
      const std::uint64_t y = ys[i];
      sums.x_ += x;
      sums.y_ += y;
      sums.xx_ += x * x;
      sums.yy_ += y * y;
      sums.xy_ += x * y;
    }
    sums.pairs_ += count;
    *this = sums;
  }
  void add(ByteView xs, ByteView ys) { add<std::uint8_t>(xs, ys); }

  std::uint64_t pairs() const { return pairs_; }
  // Nothing if either side is constant.
  std::optional<double> coefficient() const;

 private:
  std::uint64_t pairs_ = 0;
  std::uint64_t x_ = 0;
  std::uint64_t y_ = 0;
  std::uint64_t xx_ = 0;
  std::uint64_t yy_ = 0;
  std::uint64_t xy_ = 0;
};

// A chi-square test needs about this many observations in each class.
inline constexpr std::uint64_t least_expected_count = 5;

// JSON shows NaN as null, and a table shows it as a dash.
inline double or_nan(std::optional<double> value) {
  return value.value_or(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace counterchain
