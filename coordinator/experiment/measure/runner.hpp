#pragma once

#include "coordinator/experiment/measure/record.hpp"
#include "coordinator/experiment/measure/trace.hpp"
#include "coordinator/experiment/measure/workload.hpp"

namespace counterchain {

struct Series {
  // Empty in a sweep.
  std::string paper{};
  std::vector<Configuration> configurations{};
  unsigned repeats = 1;
  // Those whose outcomes keep a timeline.
  std::vector<Configuration> shown{};
  // Gets every timed run, unless it is null.
  Trace* trace = nullptr;
};

// Leaves out the configurations that cannot run, with a note of each reason. Throws if none can,
// or if the workers that they need are down or of mixed builds.
std::vector<Configuration> runnable(std::vector<Configuration> all, Testbed& testbed);

std::uint64_t largest_size(const std::vector<Configuration>& configurations);

// Times, checks and records every configuration, the smallest size first.
std::vector<Outcome> time_series(const Series& series, Workload& workload, Testbed& testbed,
                                 Record& record);

// A sentence, or nothing if no run had more busy nodes than cores.
std::string oversubscription_warning(const std::vector<Outcome>& outcomes);

}  // namespace counterchain
