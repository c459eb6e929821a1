#pragma once

#include <functional>
#include <map>

#include "coordinator/job/input.hpp"
#include "coordinator/job/output_writer.hpp"
#include "coordinator/job/shared_output.hpp"
#include "coordinator/schedule/scheduler.hpp"

namespace counterchain {

struct JobSettings {
  std::string kernel{auto_kernel};
  ScheduleSettings schedule{};
  // Of a raw message's tasks. Zero lets the job choose.
  std::uint64_t task_size = 0;
  // This host's mount of the workers' shared directory. For sealed files.
  std::string shared_directory{};
  // Told how many bytes of input have been processed.
  std::function<void(std::uint64_t)> progress{};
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

// Where a job runs, and on what. The caller commits the output afterwards.
struct JobContext {
  Input& input;
  Output& output;
  Pool& pool;
  JobSettings settings{};
};

// What all jobs do alike: get input to tasks and results to the output, directly if the pool can.
class Job : public TaskSource, private Storage {
 public:
  std::optional<Assignment> next() final;
  bool starved() const final { return starved_; }
  void take(const Assignment& assignment, const Result& result, std::size_t node) final;

 protected:
  explicit Job(const JobContext& context);

  virtual std::optional<Assignment> next_task() = 0;
  virtual void on_result(const Assignment& assignment, const Result& result, std::size_t node) = 0;

  // Schedules every task, then checks that the input has not changed.
  JobStats run_tasks();

  // A task that lacks only its pieces. With `direct`, it uses the job's files if the pool allows.
  std::shared_ptr<Task> new_task(Operation operation, const Scheme& scheme, Secret key,
                                 bool direct);

  // If a stream has not yet delivered so much, the job is starved and must give no task.
  bool has_arrived(std::uint64_t size);
  // Adds up to `size` bytes of input as the task's only piece, and returns whether they end it.
  bool load_piece(Task& task, std::uint64_t offset, std::uint64_t size, std::size_t spare_room = 0);

  // In any order. For an output that cannot seek, it is held until all before it is written.
  void put(std::uint64_t offset, const Buffer& data);
  // So much is held that no new task should start.
  bool backlogged() const { return !withholds_ && held_bytes_ > max_held_bytes_; }
  // Between these calls, nothing reaches an output that cannot seek. One that can shows nothing
  // before its commit.
  void withhold() { withholds_ = true; }
  void release();

  Input& input() const { return context_.input; }
  Output& output() const { return context_.output; }
  const Pool& pool() const { return context_.pool; }
  const JobSettings& settings() const { return context_.settings; }
  double now() const { return context_.pool.clock().now(); }

 private:
  void read(std::uint64_t offset, MutableBytes out) override;
  void write(std::uint64_t offset, ByteView bytes) override;

  const JobContext& context_;
  double started_at_;
  std::optional<SharedFiles> shared_;
  SharedOutput shared_output_;
  OutputWriter writer_;
  bool starved_ = false;
  bool withholds_ = false;
  std::uint64_t processed_ = 0;
  std::uint64_t written_ = 0;
  std::map<std::uint64_t, Buffer> held_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t max_held_bytes_;
};

}  // namespace counterchain
