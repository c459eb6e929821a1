#include "coordinator/research/measure/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/base/names.hpp"
#include "coordinator/research/report/table.hpp"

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

// Robbins's mixture martingale under Jeffreys's prior: the logarithm of the evidence against a fair
// coin, from that many heads. By Ville's inequality it ever passes -log(risk) with chance `risk`.
double evidence_against_fairness(std::size_t heads, std::size_t tosses) {
  const auto k = static_cast<double>(heads);
  const auto n = static_cast<double>(tosses);
  return n * std::numbers::ln2 + std::lgamma(k + 0.5) + std::lgamma(n - k + 0.5) -
         std::lgamma(n + 1) - std::log(std::numbers::pi);
}

double middle_of(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

constexpr std::array<Figure, 9> all_figures{{
    {"ms", "time (ms)", "time", " ms", Figure::Kind::amount, false,
     [](double t, double, double) { return 1e3 * t; }},
    {"s", "time (s)", "time", " s", Figure::Kind::amount, false,
     [](double t, double, double) { return t; }},
    {"calls", "block-cipher calls", "count", " calls", Figure::Kind::count, false,
     [](double t, double, double) { return t; }},
    {"MB/s", "throughput (MB/s)", "throughput", " MB/s", Figure::Kind::amount, true,
     [](double t, double, double bytes) { return bytes / t / 1e6; }},
    {"Gbit/s", "throughput (Gbit/s)", "throughput", " Gbit/s", Figure::Kind::amount, true,
     [](double t, double, double bytes) { return 8 * bytes / t / 1e9; }},
    {"speed-up", "speed-up (×)", "speed-up", "×", Figure::Kind::factor, true,
     [](double t, double base, double) { return base / t; }},
    {"reduction", "time reduction (%)", "time reduction", "%", Figure::Kind::percentage, true,
     [](double t, double base, double) { return 100 * (1 - t / base); }},
    {"ms saved", "time saved (ms)", "time saved", " ms", Figure::Kind::saving, true,
     [](double t, double base, double) { return 1e3 * (base - t); }},
    {"ratio", "ratio (×)", "ratio", "×", Figure::Kind::factor, false,
     [](double t, double base, double) { return t / base; }},
}};

}  // namespace

Estimate median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const std::size_t outside = interval_for(count).outside;
  return {middle_of(samples), samples[outside], samples[count - 1 - outside]};
}

Estimate sequential_median_of(std::vector<double> samples, double risk) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  Estimate median{middle_of(samples), -HUGE_VAL, HUGE_VAL};
  for (std::size_t outside = 0;
       2 * outside < count && evidence_against_fairness(outside, count) >= -std::log(risk);
       ++outside) {
    median.low = samples[outside];
    median.high = samples[count - 1 - outside];
  }
  return median;
}

double confidence_with(std::size_t samples) {
  return std::max(0.0, interval_for(samples).confidence);
}

double rounded(double value, int digits) {
  return std::stod(fmt::format("{:.{}g}", value, digits));
}

Estimate Figure::of(const Estimate& time, const Estimate& baseline, std::uint64_t bytes) const {
  const auto size = static_cast<double>(bytes);
  const double value = formula(time.value, baseline.value, size);
  if (is_relative() && &time == &baseline) {
    return {value, value, value};
  }
  const double slow = formula(time.high, baseline.low, size);
  const double fast = formula(time.low, baseline.high, size);
  return {value, std::min(slow, fast), std::max(slow, fast)};
}

double Figure::tolerance_at(double value) const {
  return kind == Kind::percentage ? 3 : std::abs(value) / 10;
}

std::string Figure::digits(double value) const {
  if (kind == Kind::count) {
    return fmt::format("{:.0f}", value);
  }
  if (!is_pure_ratio() || !std::isfinite(value)) {
    return report::number(value);
  }
  if (kind == Kind::percentage) {
    return fmt::format("{:.1f}", std::abs(value) < 0.05 ? 0 : value);
  }
  return value < 0.9995 ? report::number(value) : fmt::format("{:.2f}", value);
}

std::string Figure::text(double value) const { return digits(value).append(suffix); }

std::span<const Figure> figures() { return all_figures; }

const Figure& figure_named(std::string_view name) {
  return find_named(all_figures, name, "figure");
}

}  // namespace counterchain
