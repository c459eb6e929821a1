#pragma once

#include <random>

#include "coordinator/experiment/measure/host_load.hpp"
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
  // If set, each round measures anew what slowed nodes' work costs beside this task's.
  std::optional<Task> cost_anchor{};
};

// Leaves out the configurations that cannot run, with a note of each reason. Throws if none can,
// or if the workers that they need are down or of mixed builds.
std::vector<Configuration> runnable(std::vector<Configuration> all, Testbed& testbed);

std::uint64_t largest_size(const std::vector<Configuration>& configurations);

// Times, checks and records a series in rounds. A round has each configuration once.
class Runner {
 public:
  // All must outlive it.
  Runner(const Series& series, Workload& workload, Testbed& testbed, Record& record);

  // Takes these as done.
  void resume(const std::vector<SavedRuns>& earlier);
  // The warm-up, and the series' repeats.
  void run_planned();
  // One further round, of only these.
  void run_again(const std::set<Configuration>& wanted);
  unsigned rounds() const { return rounds_; }

  // In the series' order.
  std::vector<Outcome> outcomes() const;

 private:
  struct Run;
  using Indexes = std::vector<std::size_t>;

  Indexes in_shuffled_order(Indexes indexes);
  void begin_round();
  void run(std::size_t index, unsigned round);
  Run attempt(const Configuration& configuration, bool checked);
  bool may_run_again(const Run& spoiled, unsigned attempts);

  const Series& series_;
  Workload& workload_;
  Testbed& testbed_;
  Record& record_;
  HostLoad load_;
  std::mt19937_64 random_;
  unsigned rounds_ = 0;
  // For each configuration, by round.
  std::vector<std::map<unsigned, Sample>> samples_;
  std::map<std::size_t, ScheduleStats> timelines_;
  std::set<Configuration> checked_;
  double started_at_ = wall_seconds();
  double seconds_spoiled_ = 0;
};

}  // namespace counterchain
