#include "coordinator/experiment/measure/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/base/names.hpp"
#include "coordinator/report/table.hpp"

namespace counterchain {
namespace {

struct Interval {
  // How many samples lie outside it at each end.
  std::size_t outside;
  double confidence;
};

// The number of samples below the true median is binomial.
Interval interval_for(std::size_t samples) {
  const auto n = static_cast<double>(samples);
  const auto chance_of = [&](std::size_t below) {
    const auto k = static_cast<double>(below);
    return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                    n * std::numbers::ln2);
  };
  Interval interval{0, 1 - 2 * chance_of(0)};
  while (interval.confidence - 2 * chance_of(interval.outside + 1) >= 0.95) {
    interval.confidence -= 2 * chance_of(++interval.outside);
  }
  return interval;
}

constexpr std::array<Figure, 7> figures{{
    {"ms", "time (ms)", "time", " ms", false, [](double t, double, double) { return 1e3 * t; }},
    {"s", "time (s)", "time", " s", false, [](double t, double, double) { return t; }},
    {"MB/s", "throughput (MB/s)", "throughput", " MB/s", false,
     [](double t, double, double bytes) { return bytes / t / 1e6; }},
    {"Gbit/s", "throughput (Gbit/s)", "throughput", " Gbit/s", false,
     [](double t, double, double bytes) { return 8 * bytes / t / 1e9; }},
    {"speed-up", "speed-up (×)", "speed-up", "×", true,
     [](double t, double base, double) { return base / t; }},
    {"reduction", "time reduction (%)", "time reduction", "%", true,
     [](double t, double base, double) { return 100 * (1 - t / base); }},
    {"ratio", "ratio of times (×)", "ratio of times", "×", true,
     [](double t, double base, double) { return t / base; }},
}};

}  // namespace

Estimate median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const std::size_t outside = interval_for(count).outside;
  return {(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[outside],
          samples[count - 1 - outside]};
}

double confidence_with(std::size_t samples) {
  return std::max(0.0, interval_for(samples).confidence);
}

Estimate Figure::of(const Estimate& time, const Estimate& baseline, std::uint64_t bytes) const {
  const auto size = static_cast<double>(bytes);
  const double value = formula(time.value, baseline.value, size);
  if (relative && &time == &baseline) {
    return {value, value, value};
  }
  const double slow = formula(time.high, baseline.low, size);
  const double fast = formula(time.low, baseline.high, size);
  return {value, std::min(slow, fast), std::max(slow, fast)};
}

std::string Figure::digits(double value) const {
  if (!relative || !std::isfinite(value)) {
    return report::number(value);
  }
  if (suffix == "%") {
    return fmt::format("{:.1f}", std::abs(value) < 0.05 ? 0 : value);
  }
  return value < 0.1 ? report::number(value, 2) : fmt::format("{:.2f}", value);
}

std::string Figure::text(double value) const { return digits(value).append(suffix); }

const Figure& figure_named(std::string_view name) { return find_named(figures, name, "figure"); }

}  // namespace counterchain
