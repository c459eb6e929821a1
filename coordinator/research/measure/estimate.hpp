#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace counterchain {

// A value and the ends of its confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

// The interval lies between two of the samples, and assumes nothing of their distribution.
Estimate median_of(std::vector<double> samples);

// Of that interval: at least 0.95, unless there are fewer than six samples.
double confidence_with(std::size_t samples);

// The same, with an interval that holds however often it is looked at as samples are added: the
// chance that it ever misses the true median is at most `risk`. With too few it is infinite.
Estimate sequential_median_of(std::vector<double> samples, double risk);

// To that many significant digits.
double rounded(double value, int digits);

// What a time says, alone or against a baseline's time.
struct Figure {
  // From `saving` on, it needs a baseline. From `factor` on, it has no unit.
  enum class Kind { amount, count, saving, factor, percentage };

  std::string_view name;
  // For an axis or a heading, with the unit.
  std::string_view label;
  // For a sentence, and what follows the number there.
  std::string_view noun;
  std::string_view suffix;
  Kind kind;
  bool more_is_better;
  double (*formula)(double seconds, double baseline_seconds, double bytes);

  bool is_relative() const { return kind >= Kind::saving; }
  // It has no unit, so it follows from the ratio of the two times.
  bool is_pure_ratio() const { return kind >= Kind::factor; }
  // The interval spans all that the two intervals allow.
  Estimate of(const Estimate& time, const Estimate& baseline, std::uint64_t bytes) const;
  // How far from a value another still counts as the same: 3 points of a percentage, or a tenth.
  double tolerance_at(double value) const;
  // Without the suffix.
  std::string digits(double value) const;
  std::string text(double value) const;
};

std::span<const Figure> figures();
const Figure& figure_named(std::string_view name);

}  // namespace counterchain
