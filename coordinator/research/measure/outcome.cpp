#include "coordinator/research/measure/outcome.hpp"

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

Gains gains_over(const Outcome& baseline, const Outcome& outcome) {
  const bool weak_scaling = outcome.configuration.weak_scaling;
  const double nodes = outcome.configuration.nodes;
  const double fewest = baseline.configuration.nodes;
  const auto speedup_in = [&](Estimate Outcome::* time) {
    const Estimate plain = figure_named("speed-up").of(outcome.*time, baseline.*time, 0);
    const double work = weak_scaling ? nodes / fewest : 1;
    return Estimate{work * plain.value, work * plain.low, work * plain.high};
  };
  const Estimate speedup = speedup_in(&Outcome::wall);
  Gains gains{&baseline, speedup, speedup_in(&Outcome::compute), speedup.value * fewest / nodes,
              1 - 1 / speedup.value};
  if (nodes > 1 && fewest == 1 && !weak_scaling) {
    gains.serial_fraction = (1 / speedup.value - 1 / nodes) / (1 - 1 / nodes);
  }
  return gains;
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

const Outcome& slowest_of(const Outcomes& outcomes) {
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

std::map<const Outcome*, Gains> gains_of(const std::vector<Outcome>& all) {
  std::map<Configuration, const Outcome*> timed;
  std::map<Configuration, const Outcome*> on_fewest_nodes;
  for (const Outcome& outcome : all) {
    timed.emplace(outcome.configuration, &outcome);
    const Outcome*& fewest = on_fewest_nodes[on_one_node(outcome.configuration)];
    if (fewest == nullptr || outcome.configuration.nodes < fewest->configuration.nodes) {
      fewest = &outcome;
    }
  }
  std::map<const Outcome*, Gains> gains;
  for (const Outcome& outcome : all) {
    gains[&outcome] = gains_over(*on_fewest_nodes.at(on_one_node(outcome.configuration)), outcome);
    Configuration scalar = outcome.configuration;
    scalar.kernel = scalar_kernel;
    if (const auto plain = timed.find(scalar); plain != timed.end() && plain->second != &outcome) {
      gains[&outcome].lanes = plain->second->compute.value / outcome.compute.value;
    }
  }
  return gains;
}

}  // namespace counterchain
