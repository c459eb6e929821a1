#pragma once

#include <string>
#include <vector>

#include "coordinator/schedule/pool.hpp"
#include "coordinator/schedule/task_source.hpp"

namespace counterchain {

struct ScheduleSettings {
  // The longest wait for any result. Time spent reading and writing here does not count.
  double timeout_seconds = 30;
  // Have a second node, or else this thread, confirm each result.
  bool recheck = false;
  // Of tasks that carry their data. One task may pass it alone.
  std::uint64_t max_bytes_in_flight = 128 * mebibyte;
  // Have an idle node run a task that is overdue.
  bool duplicate_overdue = true;
};

// Counts the results that were used, not those that came second.
struct NodeStats {
  std::string name;
  std::uint64_t tasks = 0;
  std::uint64_t bytes = 0;
  double compute_seconds = 0;
  // The `cc` processes that it ran, from 1.
  std::vector<unsigned> processes{};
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
};

// Runs every task of the source, or throws.
ScheduleStats schedule(TaskSource& source, Pool& pool, const ScheduleSettings& settings);

}  // namespace counterchain
