#pragma once

#include <atomic>

#include "coordinator/schedule/scheduler.hpp"

namespace counterchain {

struct JobSettings {
  std::string kernel{auto_kernel};
  ScheduleSettings schedule{};
  // Of a raw message's tasks. Zero lets the job choose.
  std::uint64_t task_size = 0;
  // This host's mount of the workers' shared directory. For sealed files.
  std::string shared_directory{};
  // Counts the input that has been processed.
  std::atomic<std::uint64_t>* bytes_done = nullptr;
  Caller caller{};
};

struct JobStats : ScheduleStats {
  // Of plaintext.
  std::uint64_t bytes = 0;
  // On the pool's clock.
  double seconds = 0;
  // Of a raw `cc` message.
  Bytes mac{};
};

struct Nodes {
  Pool& pool;
  JobSettings settings;
};

// What all jobs do alike: keep time, count progress, and make tasks ready for their nodes.
class Job : public TaskSource {
 public:
  Error explained(const Error& refusal) const final;

 protected:
  Job(Pool& pool, JobSettings settings) : pool_(pool), settings_(std::move(settings)) {}

  // With the job's kernel. Results whose bytes do not return can be compared only by a receipt.
  std::shared_ptr<const Task> ready(Task task, bool with_receipt) const;
  // From any thread.
  void count_done(std::uint64_t bytes) const;
  // As of now.
  JobStats stats_from(ScheduleStats scheduled) const;

  // For a worker's failure, since it does not know our settings. It may be empty.
  Phrase hint_for(ErrorCode code) const;

  Pool& pool() const { return pool_; }
  // Of all its nodes, and at least one.
  unsigned threads() const;
  const JobSettings& settings() const { return settings_; }
  const Caller& caller() const { return settings_.caller; }
  double now() const { return pool_.now(); }
  double seconds_so_far() const { return now() - started_at_; }

 private:
  Pool& pool_;
  JobSettings settings_;
  double started_at_ = now();
  Secret receipt_key_ = Secret::random(receipt_key_size);
};

}  // namespace counterchain
