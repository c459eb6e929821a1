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
    wanted.bytes = outcome.configuration.size() * (wanted.weak_scaling ? wanted.nodes : 1);
    if (wanted.nodes < fewest->configuration.nodes && wanted.bytes == other.configuration.bytes &&
        wanted == other.configuration) {
      fewest = &other;
    }
  }
  return fewest;
}

Estimate speedup_of(const Outcome& outcome, const Outcome& baseline, const Metric& metric) {
  const Estimate plain =
      figure_named("speed-up").of(outcome.*metric.time, baseline.*metric.time, 0);
  const double work = outcome.configuration.weak_scaling
                          ? 1.0 * outcome.configuration.nodes / baseline.configuration.nodes
                          : 1;
  return {work * plain.value, work * plain.low, work * plain.high};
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
      oversubscribed(std::ranges::any_of(samples, &Sample::oversubscribed)),
      node_speed(samples.front().node_speed) {}

std::array<Phase, 4> phases_of(const Outcome& outcome) {
  return {{{"cutting", outcome.cut},
           {"sending and waiting", outcome.send},
           {"computing", outcome.compute.value},
           {"joining", outcome.join}}};
}

const Outcome* find_outcome(const std::vector<Outcome>& all, const Configuration& configuration) {
  const auto found = std::ranges::find(all, configuration, &Outcome::configuration);
  return found == all.end() ? nullptr : &*found;
}

Gains::Gains(const std::vector<Outcome>& all, const Outcome& outcome)
    : baseline(on_fewest_nodes(all, outcome)),
      speedup(speedup_of(outcome, *baseline, end_to_end)),
      compute_speedup(speedup_of(outcome, *baseline, compute_time)),
      efficiency(speedup.value * baseline->configuration.nodes / outcome.configuration.nodes),
      reduction(1 - 1 / speedup.value) {
  if (const double nodes = outcome.configuration.nodes;
      nodes > 1 && baseline->configuration.nodes == 1 && !outcome.configuration.weak_scaling) {
    serial_fraction = (1 / speedup.value - 1 / nodes) / (1 - 1 / nodes);
  }
  Configuration scalar = outcome.configuration;
  scalar.kernel = scalar_kernel;
  if (const Outcome* plain = find_outcome(all, scalar); plain != nullptr && plain != &outcome) {
    lanes = plain->compute.value / outcome.compute.value;
  }
}

}  // namespace counterchain
