#include "coordinator/experiment/outcome.hpp"

#include <algorithm>

namespace counterchain {
namespace {

Estimate median(const std::vector<Sample>& samples, double Sample::* time) {
  std::vector<double> times(samples.size());
  std::ranges::transform(samples, times.begin(), time);
  return median_of(std::move(times));
}

const Outcome* on_fewest_nodes(const std::vector<Outcome>& all, const Outcome& outcome) {
  const Outcome* fewest = &outcome;
  Configuration wanted = outcome.configuration;
  for (const Outcome& other : all) {
    wanted.nodes = other.configuration.nodes;
    if (wanted.nodes < fewest->configuration.nodes && wanted.bytes == other.configuration.bytes &&
        wanted == other.configuration) {
      fewest = &other;
    }
  }
  return fewest;
}

}  // namespace

Outcome::Outcome(Configuration timed, const std::vector<Sample>& samples)
    : configuration(std::move(timed)),
      repeats(samples.size()),
      wall(median(samples, &Sample::wall)),
      compute(median(samples, &Sample::compute)),
      cpu(median(samples, &Sample::cpu).value),
      cut(median(samples, &Sample::cut).value),
      send(median(samples, &Sample::send).value),
      join(median(samples, &Sample::join).value),
      oversubscribed(std::ranges::any_of(samples, &Sample::oversubscribed)) {}

const Outcome* find_outcome(const std::vector<Outcome>& all, const Configuration& configuration) {
  const auto found = std::ranges::find(all, configuration, &Outcome::configuration);
  return found == all.end() ? nullptr : &*found;
}

Gains::Gains(const std::vector<Outcome>& all, const Outcome& outcome)
    : baseline(on_fewest_nodes(all, outcome)),
      speedup(figure_named("speed-up").of(outcome.wall, baseline->wall, 0)),
      compute_speedup(figure_named("speed-up").of(outcome.compute, baseline->compute, 0)),
      efficiency(speedup.value * baseline->configuration.nodes / outcome.configuration.nodes),
      reduction(1 - 1 / speedup.value) {
  Configuration scalar = outcome.configuration;
  scalar.kernel = scalar_kernel;
  if (const Outcome* plain = find_outcome(all, scalar); plain != nullptr && plain != &outcome) {
    lanes = plain->compute.value / outcome.compute.value;
  }
}

}  // namespace counterchain
