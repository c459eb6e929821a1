#pragma once

#include <random>

#include "coordinator/research/measure/record.hpp"
#include "coordinator/research/measure/trace.hpp"
#include "coordinator/research/measure/workload.hpp"

namespace counterchain {

// Watches what other programs take of the cores that this process may run on.
class HostLoad {
 public:
  // The CPU time of workers cannot be told from a stranger's, so beside them it looks only during
  // short pauses.
  explicit HostLoad(bool beside_workers);

  // Call it between runs. It is too coarse to time one, so the answer lags by a moment.
  void look();
  // Whether that many cores were free at the last look, or all, if there are fewer.
  bool leaves(double cores) const;

 private:
  struct Mark {
    double wall;
    double own_cpu;
    double idle;
  };

  static Mark mark();

  bool pauses_;
  Mark last_ = mark();
  double taken_ = 0;
};

struct Series {
  // Empty in a sweep.
  std::string paper{};
  std::vector<Configuration> configurations{};
  unsigned repeats = 1;
  // Those whose outcomes keep a timeline.
  std::vector<Configuration> shown{};
  // Gets every timed run, unless it is null.
  Trace* trace = nullptr;
  // Of the configurations whose node speed is not 1.
  NodeCost node_cost = NodeCost::like_this_host;
  // If set, each round measures anew what slowed nodes' work costs beside this task's.
  std::optional<Task> cost_anchor{};
};

// Leaves out the configurations that cannot run, with a note of each reason. Throws if none can,
// or if the workers that they need are down or of mixed builds.
std::vector<Configuration> runnable(std::vector<Configuration> all, Testbed& testbed);

std::uint64_t largest_size(const std::vector<Configuration>& configurations);

// One attempt at a run.
struct Timed {
  Sample sample;
  JobStats stats;
  // Of this host, for the run to have all that it could use.
  double cores = 1;
  std::unique_ptr<Pool> pool{};
  double real_seconds = 0;
};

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
  using Indexes = std::vector<std::size_t>;

  Indexes in_shuffled_order(Indexes indexes);
  void begin_round();
  void run(std::size_t index, unsigned round);
  Timed attempt(const Configuration& configuration, bool checked);
  bool may_run_again(const Timed& spoiled, unsigned attempts);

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
