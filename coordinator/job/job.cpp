#include "coordinator/job/job.hpp"

#include <algorithm>

namespace counterchain {

std::shared_ptr<const Task> Job::ready(Task task, bool with_receipt) const {
  task.kernel = settings_.kernel;
  if (with_receipt) {
    task.receipt_key = receipt_key_;
  }
  return std::make_shared<Task>(std::move(task));
}

unsigned Job::threads() const {
  unsigned threads = 0;
  for (const Node& node : pool_.nodes()) {
    threads += node.threads;
  }
  return std::max(threads, 1U);
}

void Job::count_done(std::uint64_t bytes) const {
  if (settings_.bytes_done != nullptr) {
    *settings_.bytes_done += bytes;
  }
}

JobStats Job::stats_from(ScheduleStats scheduled) const {
  JobStats stats{std::move(scheduled)};
  stats.timeline.start = started_at_;
  stats.timeline.end = now();
  stats.seconds = stats.timeline.end - started_at_;
  return stats;
}

Error Job::explained(const Error& refusal) const {
  return refusal.hint().empty() && !pool_.traits().is_in_process
             ? Error(refusal.failure(), refusal.cause_phrase(), hint_for(refusal.code()))
             : refusal;
}

Phrase Job::hint_for(ErrorCode code) const {
  const bool are_own = pool_.traits().workers_are_own;
  if (code == ErrorCode::permission_denied) {
    return are_own ? Phrase("your login on each host must have the same user number as here")
                   : Phrase(
                         "the workers' account must be able to read the input and enter each "
                         "folder on the "
                         "way to it and to the output; let the share's group do so with chgrp and "
                         "`chmod g+rX`, or use {}, whose workers run as you",
                         Setting{"ssh"});
  }
  if (code == ErrorCode::no_such_file) {
    return {are_own ? "{} must be one directory that every host mounts, at the same path"
                    : "{} must name the share itself, not a folder in it, and every worker must "
                      "have it mounted",
            Setting{"shared"}};
  }
  if (code == ErrorCode::different_file) {
    return {"{} and the workers' --share must be mounts of one directory", Setting{"shared"}};
  }
  if (code == ErrorCode::too_slow) {
    return {"raise {} or the worker's --speed; for one file, a lower {} or {} helps too",
            Setting{"node-speed"}, Setting{"task-size"}, Setting{"segment-size"}};
  }
  return {};
}

}  // namespace counterchain
