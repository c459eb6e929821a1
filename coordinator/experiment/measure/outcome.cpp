#include "coordinator/experiment/measure/outcome.hpp"

#include <algorithm>

namespace counterchain {
namespace {

Estimate median(const std::vector<Sample>& samples, double Sample::* time) {
  std::vector<double> times(samples.size());
  std::ranges::transform(samples, times.begin(), time);
  return median_of(std::move(times));
}

Configuration on_one_node(Configuration configuration) {
  configuration.bytes = configuration.size();
  configuration.nodes = 1;
  return configuration;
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

OutcomeIndex::OutcomeIndex(const std::vector<Outcome>& all) {
  for (const Outcome& outcome : all) {
    all_.emplace(outcome.configuration, &outcome);
    const Outcome*& fewest = on_fewest_nodes_[on_one_node(outcome.configuration)];
    if (fewest == nullptr || outcome.configuration.nodes < fewest->configuration.nodes) {
      fewest = &outcome;
    }
  }
}

const Outcome* OutcomeIndex::find(const Configuration& configuration) const {
  const auto found = all_.find(configuration);
  return found == all_.end() ? nullptr : found->second;
}

const Outcome* OutcomeIndex::on_fewest_nodes(const Configuration& configuration) const {
  return on_fewest_nodes_.at(on_one_node(configuration));
}

Gains::Gains(const OutcomeIndex& all, const Outcome& outcome)
    : baseline(all.on_fewest_nodes(outcome.configuration)),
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
  if (const Outcome* plain = all.find(scalar); plain != nullptr && plain != &outcome) {
    lanes = plain->compute.value / outcome.compute.value;
  }
}

}  // namespace counterchain
