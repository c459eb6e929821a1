#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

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

// How often each byte value occurs.
class Histogram {
 public:
  static constexpr std::size_t size = 256;

  Histogram() = default;
  explicit Histogram(ByteView bytes) { add(bytes); }

  void add(ByteView bytes);

  const std::array<std::uint64_t, size>& counts() const { return counts_; }
  std::uint64_t total() const { return total_; }
  // In bits per byte.
  double entropy() const;
  // Against equal counts.
  double chi_square() const;
  // Two-sided. Nothing if there are too few bytes for the chi-square distribution to apply.
  std::optional<double> p_value() const;

 private:
  std::array<std::uint64_t, size> counts_{};
  std::uint64_t total_ = 0;
};

// Pearson's coefficient between pairs of bytes, from exact sums.
class Correlation {
 public:
  Correlation() = default;
  Correlation(ByteView xs, ByteView ys) { add(xs, ys); }

  // Pairs them off until either runs out.
  void add(ByteView xs, ByteView ys);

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
