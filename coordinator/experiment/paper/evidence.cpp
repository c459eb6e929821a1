#include "coordinator/experiment/paper/evidence.hpp"

#include <algorithm>

#include "coordinator/experiment/present/plotting.hpp"

namespace counterchain {
std::vector<Configuration> Evidence::selected(const Selection& selection) const {
  std::vector<Configuration> found;
  for (const Outcome& outcome : outcomes_) {
    const Configuration unplaced = outcome.configuration.placed_like({});
    if (selection.allows(unplaced) && std::ranges::count(found, unplaced) == 0) {
      found.push_back(unplaced);
    }
  }
  return found;
}

const Outcome* Evidence::find(const Configuration& configuration, Runs runs) const {
  const auto found = std::ranges::find_if(outcomes_, [&](const Outcome& outcome) {
    return outcome.configuration.simulated() == (runs == Runs::simulated) &&
           outcome.configuration.bytes == configuration.bytes &&
           outcome.configuration.placed_like({}) == configuration;
  });
  return found == outcomes_.end() ? nullptr : &*found;
}

std::string_view Reading::kind() const {
  return kind_of(**std::ranges::min_element(outcomes, {}, &Outcome::node_speed));
}

Runs Evidence::runs_for(const std::vector<Comparison>& comparisons, const Metric& metric) const {
  const bool measured = std::ranges::all_of(comparisons, [&](const Comparison& comparison) {
    return read(comparison, metric, Runs::measured).has_value();
  });
  const bool needs_simulation = !measured || (lacks_network_ && metric.time == end_to_end.time);
  const bool has_simulation =
      std::ranges::any_of(outcomes_, &Configuration::simulated, &Outcome::configuration);
  return needs_simulation && has_simulation ? Runs::simulated : Runs::measured;
}

std::optional<Reading> Evidence::read(const Comparison& comparison, const Metric& metric,
                                      Runs runs) const {
  const std::vector<Configuration> configurations = selected(comparison.at);
  const auto baseline_time = comparison.against_one_host ? compute_time.time : metric.time;
  Reading reading{.count = configurations.size(), .simulated = runs == Runs::simulated};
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
    reading.outcomes.insert(reading.outcomes.end(), {outcome, baseline});
  }
  return reading.count == 0 ? std::nullopt : std::optional(reading);
}

}  // namespace counterchain
