#pragma once

#include <set>
#include <string>
#include <vector>

#include "common/base/caller.hpp"
#include "coordinator/schedule/pool.hpp"
#include "coordinator/schedule/timeline.hpp"

namespace counterchain {

struct ScheduleSettings {
  // The longest wait for any result. Time spent reading and writing here does not count.
  double timeout_seconds = 30;
  // Have a second node, or else this thread, confirm each result.
  bool recheck = false;
  // Of tasks that carry their data. One task may pass it alone. Zero for the pool's usual limit.
  std::uint64_t max_bytes_in_flight = 0;
  // Have an idle node run a task that is overdue.
  bool duplicate_overdue = true;
  // Deal the tasks to the nodes in turn, however fast each answers.
  bool even_shares = false;
  // Keep a timeline, which grows with the job.
  bool traced = false;
};

// Enough for each worker to have one usual task running and one on its way.
std::uint64_t usual_bytes_in_flight(const Pool& pool);

// Counts the results that were used, not those that came second.
struct NodeStats {
  std::string name;
  std::uint64_t tasks = 0;
  std::uint64_t bytes = 0;
  // With a raw message's key set up once, so that it does not depend on the size of the tasks.
  double compute_seconds = 0;
  Processes processes{};
  // As Pool::speed_of gives it.
  double speed = 1;
};

// Times are on the pool's clock.
struct ScheduleStats {
  std::vector<NodeStats> nodes;
  // Tasks sent again because they were lost or late.
  std::uint64_t retries = 0;
  // This thread's time in TaskSource::next, Pool::send and TaskSource::take.
  double cut_seconds = 0;
  double send_seconds = 0;
  double join_seconds = 0;
  // The tasks for which a worker has not answered, and so may yet write to the job's files.
  std::set<std::uint64_t> may_still_write{};
  // Empty unless traced.
  Timeline timeline{};
};

// Runs every task of the source, or throws.
ScheduleStats schedule(TaskSource& source, Pool& pool, const ScheduleSettings& settings,
                       const Caller& caller = {});

}  // namespace counterchain
