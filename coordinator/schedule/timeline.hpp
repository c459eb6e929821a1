#pragma once

#include <string_view>
#include <vector>

#include "coordinator/schedule/task_source.hpp"

namespace counterchain {

// A task's way to a node, and its reply's way back. Times are on the pool's clock.
struct Trip {
  std::size_t node = 0;
  std::uint64_t task = 0;
  std::uint64_t bytes = 0;
  Processes processes{};
  // Another reply to this task came first.
  bool repeated = false;
  double sent = 0;
  Stay stay{};
  double received = 0;
};

// What happened when in one job.
struct Timeline {
  // Something that the coordinator did itself.
  struct Step {
    std::string_view name;
    double start = 0;
    double end = 0;
  };

  double start = 0;
  double end = 0;
  std::vector<Trip> trips{};
  std::vector<Step> steps{};
};

// Clocks differ and drift. This moves each node's times by the least that puts them in their trips.
void align_clocks(std::vector<Trip>& trips, std::size_t nodes);

}  // namespace counterchain
