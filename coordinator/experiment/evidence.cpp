#include "coordinator/experiment/evidence.hpp"

#include <algorithm>

namespace counterchain {
namespace {

Configuration without_link(Configuration configuration) {
  configuration.link.clear();
  return configuration;
}

}  // namespace

std::vector<Configuration> Evidence::selected(const Selection& selection) const {
  std::vector<Configuration> found;
  for (const Outcome& outcome : outcomes_) {
    if (selection.allows(outcome.configuration) &&
        std::ranges::count(found, without_link(outcome.configuration)) == 0) {
      found.push_back(without_link(outcome.configuration));
    }
  }
  return found;
}

const Outcome* Evidence::find(const Configuration& configuration, Runs runs) const {
  const Outcome* measured =
      runs == Runs::simulated ? nullptr : find_outcome(outcomes_, configuration);
  if (measured != nullptr || runs == Runs::measured) {
    return measured;
  }
  const auto simulated = std::ranges::find_if(outcomes_, [&](const Outcome& outcome) {
    return outcome.configuration.simulated() &&
           outcome.configuration.bytes == configuration.bytes &&
           without_link(outcome.configuration) == configuration;
  });
  return simulated == outcomes_.end() ? nullptr : &*simulated;
}

Runs Evidence::runs_for(const std::vector<Comparison>& comparisons, const Metric& metric) const {
  const auto covered_by = [&](Runs runs) {
    return std::ranges::all_of(comparisons, [&](const Comparison& comparison) {
      return read(comparison, metric, runs).has_value();
    });
  };
  const bool needs_simulation = lacks_network_ && metric.time == end_to_end.time;
  if (!needs_simulation && covered_by(Runs::measured)) {
    return Runs::measured;
  }
  return covered_by(Runs::simulated) ? Runs::simulated : Runs::mixed;
}

std::optional<Reading> Evidence::read(const Comparison& comparison, const Metric& metric,
                                      Runs runs) const {
  const std::vector<Configuration> configurations = selected(comparison.at);
  const auto baseline_time = comparison.against_one_host ? compute_time.time : metric.time;
  Reading reading{.count = configurations.size()};
  for (const Configuration& configuration : configurations) {
    const Outcome* outcome = find(configuration, runs);
    const Outcome* baseline = find(comparison.against.applied_to(configuration), runs);
    if (outcome == nullptr || baseline == nullptr) {
      return std::nullopt;
    }
    const Estimate one =
        comparison.figure->of(outcome->*metric.time, baseline->*baseline_time, configuration.bytes);
    for (const auto part : {&Estimate::value, &Estimate::low, &Estimate::high}) {
      reading.mean.*part += one.*part / static_cast<double>(reading.count);
    }
    reading.least = std::ranges::min(reading.least, one, {}, &Estimate::value);
    reading.most = std::ranges::max(reading.most, one, {}, &Estimate::value);
    reading.simulated |= outcome->configuration.simulated() || baseline->configuration.simulated();
  }
  return reading.count == 0 ? std::nullopt : std::optional(reading);
}

}  // namespace counterchain
