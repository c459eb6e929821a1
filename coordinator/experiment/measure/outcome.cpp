#include "coordinator/experiment/measure/outcome.hpp"

#include <fmt/core.h>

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

Estimate speedup_of(const Outcome& outcome, const Outcome& baseline, Estimate Outcome::* time) {
  const Estimate plain = figure_named("speed-up").of(outcome.*time, baseline.*time, 0);
  const double work = outcome.configuration.weak_scaling
                          ? 1.0 * outcome.configuration.nodes / baseline.configuration.nodes
                          : 1;
  return {work * plain.value, work * plain.low, work * plain.high};
}

}  // namespace

Outcome::Outcome(Configuration timed, std::vector<Sample> runs)
    : configuration(std::move(timed)),
      samples(std::move(runs)),
      wall(median(samples, &Sample::wall)),
      compute(median(samples, &Sample::compute)),
      cpu(median(samples, &Sample::cpu).value),
      cut(median(samples, &Sample::cut).value),
      send(median(samples, &Sample::send).value),
      join(median(samples, &Sample::join).value),
      oversubscribed(std::ranges::any_of(samples, &Sample::oversubscribed)),
      busy(std::ranges::any_of(samples, &Sample::busy)),
      node_speed(samples.front().node_speed) {
  std::ranges::stable_sort(samples, {}, &Sample::round);
}

bool Outcome::mostly_busy() const {
  return 2 * std::ranges::count(samples, true, &Sample::busy) >= std::ssize(samples);
}

const Sample* Outcome::in_round(unsigned round) const {
  const auto found = std::ranges::lower_bound(samples, round, {}, &Sample::round);
  return found == samples.end() || found->round != round ? nullptr : &*found;
}

const Outcome& slowest_of(const std::vector<const Outcome*>& outcomes) {
  return *std::ranges::min(outcomes, {}, &Outcome::node_speed);
}

std::string_view kind_of(const Outcome& outcome) {
  return outcome.emulated() ? "emulated" : timing_name(outcome.configuration.simulated());
}

std::string link_of(const Outcome& outcome) {
  const Configuration& of = outcome.configuration;
  std::string text(kind_of(outcome));
  if (of.simulated()) {
    text += " " + (of.has_simulated_link() ? of.link : "threads");
  }
  const std::string latency = fmt::format("{:g}", 1e3 * of.latency);
  if (of.has_simulated_link() && latency != fmt::format("{:g}", 1e3 * usual_latency)) {
    text += fmt::format(" with {} ms latency", latency);
  }
  return text;
}

std::string timing_of(const Outcome& outcome) {
  return link_of(outcome) +
         (outcome.node_speed == 1 ? "" : fmt::format(" at node speed {:g}", outcome.node_speed));
}

std::array<Phase, 4> phases_of(const Outcome& outcome) {
  return {{{"cutting", outcome.cut},
           {"sending and waiting", outcome.send},
           {"computing", outcome.compute.value},
           {"joining", outcome.join}}};
}

std::vector<Outcome> in_shared_rounds(const std::vector<Outcome>& all) {
  std::size_t rounds = SIZE_MAX;
  for (const Outcome& outcome : all) {
    rounds = std::min(rounds, outcome.samples.size());
  }
  std::vector<Outcome> shared;
  shared.reserve(all.size());
  for (const Outcome& outcome : all) {
    const std::span first = std::span(outcome.samples).first(rounds);
    shared.emplace_back(outcome.configuration, std::vector(first.begin(), first.end())).traced =
        outcome.traced;
  }
  return shared;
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
      speedup(speedup_of(outcome, *baseline, &Outcome::wall)),
      compute_speedup(speedup_of(outcome, *baseline, &Outcome::compute)),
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
