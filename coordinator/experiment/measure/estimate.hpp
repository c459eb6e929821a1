#pragma once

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

// What a time says, alone or against a baseline's time.
struct Figure {
  std::string_view name;
  // For an axis or a heading, with the unit.
  std::string_view label;
  // For a sentence, and what follows the number there.
  std::string_view noun;
  std::string_view suffix;
  bool relative;
  double (*formula)(double seconds, double baseline_seconds, double bytes);

  // The interval spans all that the two intervals allow.
  Estimate of(const Estimate& time, const Estimate& baseline, std::uint64_t bytes) const;
  // Without the suffix.
  std::string digits(double value) const;
  std::string text(double value) const;
};

// "ms", "s", "MB/s", "Gbit/s", "speed-up", "reduction" or "ratio".
const Figure& figure_named(std::string_view name);

}  // namespace counterchain
