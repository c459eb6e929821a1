#pragma once

#include "coordinator/experiment/measure/runner.hpp"
#include "coordinator/experiment/paper/paper.hpp"

namespace counterchain {

struct ReproduceSettings {
  std::vector<const Paper*> papers{};
  // Few repeats and small sizes.
  bool quick = false;
  // Zero for each paper's own.
  unsigned repeats = 0;
  std::uint64_t seed = 1;
  // Of a simulated network. Empty for each paper's own.
  std::string link{};
  double latency = usual_latency;
  // In place of each paper's own.
  std::optional<double> node_speed{};
  // Zero for the usual number.
  std::size_t practrand_keys = 0;
};

// A paper's runs.
struct Plan : Series {
  // Of those that are simulated.
  std::string link{};
  // The paper had a network, and the measured runs have none.
  bool lacks_network = false;
  // If the paper has hardware: this host's speed at the scheme that defines it, in bytes a
  // second, and the node speed that stands for it.
  double host_rate = 0;
  double paper_speed = 1;
};

// What the testbed can measure of a paper, and simulations of the rest.
Plan plan(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed);

}  // namespace counterchain
