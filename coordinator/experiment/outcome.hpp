#pragma once

#include <optional>

#include "coordinator/experiment/configuration.hpp"
#include "coordinator/experiment/estimate.hpp"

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
};

// The medians of one configuration's runs.
struct Outcome {
  Outcome(Configuration timed, const std::vector<Sample>& samples);

  Configuration configuration;
  std::size_t repeats;
  Estimate wall;
  Estimate compute;
  double cpu;
  double cut;
  double send;
  double join;
  bool oversubscribed;
  // Matters only if it is simulated.
  double node_speed = 1;
};

// Which time a figure rests on.
struct Metric {
  std::string_view name;
  std::string_view phrase;
  Estimate Outcome::* time;
};

inline constexpr Metric compute_time{"compute", "in compute time", &Outcome::compute};
inline constexpr Metric end_to_end{"end to end", "end to end", &Outcome::wall};

const Outcome* find_outcome(const std::vector<Outcome>& all, const Configuration& configuration);

// What more nodes bring with the kernel fixed, and what a kernel brings with the nodes fixed.
struct Gains {
  Gains(const std::vector<Outcome>& all, const Outcome& outcome);

  // The same configuration on the fewest nodes that were timed.
  const Outcome* baseline;
  Estimate speedup;
  Estimate compute_speedup;
  // Fractions, end to end.
  double efficiency;
  double reduction;
  // In compute time over `scalar`, if that was timed too.
  std::optional<double> lanes;
};

}  // namespace counterchain
