#include "coordinator/research/measure/difference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinator/research/audit/statistics.hpp"

namespace counterchain {
namespace {

// The mean of the logarithms of the times, without the slowest 30%: whatever else the host does
// only adds time.
struct TrimmedMean {
  double mean = 0;
  double variance = 0;
  double degrees_of_freedom = 0;
  bool busy = false;
};

TrimmedMean trimmed_mean_of(const Outcome& outcome) {
  const bool busy = outcome.mostly_busy();
  std::vector<Sample> samples = outcome.samples;
  std::erase_if(samples, [&](const Sample& sample) { return sample.busy && !busy; });
  std::vector<double> logs(samples.size());
  std::ranges::transform(samples, logs.begin(), [](const Sample& at) { return std::log(at.wall); });
  std::ranges::sort(logs);
  const std::size_t trimmed = logs.size() * 3 / 10;
  const std::span kept = std::span(logs).first(logs.size() - trimmed);
  const auto count = static_cast<double>(kept.size());
  const double mean = std::reduce(kept.begin(), kept.end()) / count;
  // Its variance comes from the samples with the slowest moved in, not dropped.
  std::ranges::fill(std::span(logs).last(trimmed), kept.back());
  const double centre = std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size());
  double squares = 0;
  for (const double each : logs) {
    squares += (each - centre) * (each - centre);
  }
  return {mean, count < 2 ? 0 : squares / (count * (count - 1)), count - 1, busy};
}

// Yuen's test, which neither outliers nor unequal spreads mislead.
Estimate ratio_of(const TrimmedMean& first, const TrimmedMean& second, double risk) {
  const double ratio = std::exp(second.mean - first.mean);
  if (first.degrees_of_freedom == 0 || second.degrees_of_freedom == 0) {
    return {ratio, 0, INFINITY};
  }
  const double variance = first.variance + second.variance;
  if (variance == 0) {
    return {ratio, ratio, ratio};
  }
  const double freedom = 1 / (std::pow(first.variance / variance, 2) / first.degrees_of_freedom +
                              std::pow(second.variance / variance, 2) / second.degrees_of_freedom);
  const double spread = std::exp(student_bound(risk, freedom) * std::sqrt(variance));
  return {ratio, ratio / spread, ratio * spread};
}

auto identity_of(const SavedRuns& runs) {
  Configuration configuration = runs.outcome.configuration;
  configuration.processes = configuration.scheme().processes();
  return std::pair(runs.paper, configuration);
}

}  // namespace

std::vector<Difference> differences(const SavedResults& first, const SavedResults& second) {
  std::map<std::pair<std::string, Configuration>, const SavedRuns*> others;
  for (const SavedRuns& runs : second.runs) {
    others.emplace(identity_of(runs), &runs);
  }
  std::vector<Difference> all;
  for (const SavedRuns& runs : first.runs) {
    if (const auto other = others.extract(identity_of(runs))) {
      all.push_back({&runs, other.mapped()});
    }
  }
  for (Difference& each : all) {
    const TrimmedMean before = trimmed_mean_of(each.first->outcome);
    const TrimmedMean after = trimmed_mean_of(each.second->outcome);
    // Bonferroni's share, which needs no independence.
    each.ratio = ratio_of(before, after, comparison_risk / static_cast<double>(all.size()));
    each.first_seconds = std::exp(before.mean);
    each.second_seconds = std::exp(after.mean);
    each.busy = before.busy || after.busy;
  }
  return all;
}

}  // namespace counterchain
