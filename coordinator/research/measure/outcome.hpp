#pragma once

#include <array>
#include <map>
#include <optional>

#include "coordinator/research/measure/configuration.hpp"
#include "coordinator/research/measure/estimate.hpp"
#include "coordinator/schedule/scheduler.hpp"

namespace counterchain {

// One timed run. Times are in seconds.
struct Sample {
  double wall = 0;
  // The busiest node's.
  double compute = 0;
  // The coordinator's and all nodes'.
  double cpu = 0;
  double cut = 0;
  // The rest of the wall time: sending, and waiting for the network or for a core.
  double send = 0;
  double join = 0;
  std::uint64_t retries = 0;
  // More nodes had work than this host has cores.
  bool oversubscribed = false;
  // The slowest node's, which a worker's own setting may put below the configuration's.
  double node_speed = 1;
  // Other programs took the cores that it needed.
  bool busy = false;
  // From 1. The runs of one round are close in time, so their ratios are free of drift.
  unsigned round = 1;
};

// The medians of one configuration's runs.
struct Outcome {
  Outcome(Configuration timed, std::vector<Sample> runs);

  Configuration configuration;
  // In the order of their rounds.
  std::vector<Sample> samples;
  Estimate wall;
  Estimate compute;
  double cpu;
  double cut;
  double send;
  double join;
  bool oversubscribed;
  bool busy;
  double node_speed;
  // The last run, if the report draws its timeline.
  std::optional<ScheduleStats> traced;

  // Measured, on workers that behaved as slower machines.
  bool emulated() const { return !configuration.simulated() && node_speed != 1; }
  bool mostly_busy() const;
  const Sample* in_round(unsigned round) const;
};

using Outcomes = std::vector<const Outcome*>;

// The one on the slowest nodes, which labels them all.
const Outcome& slowest_of(const Outcomes& outcomes);

// "measured", "emulated" or "simulated".
std::string_view kind_of(const Outcome& outcome);
// That, with a simulated link and any unusual latency.
std::string link_of(const Outcome& outcome);
// That, with any node speed, as in "simulated 100mbit at node speed 0.5".
std::string timing_of(const Outcome& outcome);

struct Phase {
  std::string_view name;
  double seconds;
};

// Where the time went.
std::array<Phase, 4> phases_of(const Outcome& outcome);

// With only the first rounds, which all of them ran, so that drift falls on all alike.
std::vector<Outcome> in_shared_rounds(const std::vector<Outcome>& all);

// What more nodes bring with the kernel fixed, and what a kernel brings with the nodes fixed.
struct Gains {
  // The same configuration on the fewest nodes that were timed.
  const Outcome* baseline;
  // Under weak scaling these are scaled: they allow for the larger size.
  Estimate speedup;
  Estimate compute_speedup;
  // Fractions, end to end.
  double efficiency;
  double reduction;
  // Karp and Flatt's: the serial part that would explain the speed-up of one size over one node.
  std::optional<double> serial_fraction{};
  // In compute time over `scalar`, if that was timed too.
  std::optional<double> lanes{};
};

// Those of each of the outcomes, in their order.
std::map<const Outcome*, Gains> gains_of(const std::vector<Outcome>& all);

}  // namespace counterchain
