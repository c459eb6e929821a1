#pragma once

#include <map>

#include "coordinator/io/input.hpp"
#include "coordinator/io/output_writer.hpp"
#include "coordinator/job/job.hpp"

namespace counterchain {

// Where a job runs, and on what. The caller commits the output afterwards.
struct JobContext {
  Input& input;
  Output& output;
  Pool& pool;
  JobSettings settings{};
};

// A job from one input to one output. Its nodes read and write those themselves if they can.
class StreamJob : public Job, private Storage {
 public:
  std::optional<Assignment> next() final;
  bool starved() const final { return starved_; }
  void take(const Assignment& assignment, const Result& result, std::size_t node) final;

 protected:
  explicit StreamJob(const JobContext& context);

  virtual std::optional<Assignment> next_task() = 0;
  virtual void on_result(const Assignment& assignment, const Result& result) = 0;

  // Schedules every task, then checks that the input has not changed.
  JobStats run_tasks();

  // If a stream has not yet delivered so much, the job is starved and must give no task.
  bool has_arrived(std::uint64_t size);
  // The job's files, if the nodes can use them. Otherwise it is empty, and needs data.
  Payload direct_payload();

  struct Load {
    std::uint64_t size = 0;
    // It ends the input.
    bool last = false;
    Payload payload{};
  };
  // Up to `size` bytes of input, which are read here unless the payload is direct.
  Load load(Payload payload, std::uint64_t offset, std::uint64_t size, std::size_t spare_room = 0);
  // Of a task with spans, or with a segment.
  Assignment assign(std::uint64_t id, Task task) const;
  bool shares_files() const { return shared_.has_value(); }

  // In any order. For an output that cannot seek, it is held until all before it is written.
  void put(std::uint64_t offset, const Buffer& data);
  // So much is held that no new task should start.
  bool backlogged() const { return !withholds_ && held_bytes_ > max_held_bytes_; }
  // For tasks that are so many times their usual size.
  void widen_backlog(std::uint64_t times) {
    max_held_bytes_ = std::min(times * max_held_bytes_, usual_bytes_in_flight(pool()));
  }
  // Between these calls, nothing reaches an output that cannot seek. One that can shows nothing
  // before its commit.
  void withhold() { withholds_ = true; }
  void release();

  Input& input() const { return input_; }
  Output& output() const { return output_; }

 private:
  void read(std::uint64_t offset, MutableBytes out) override { input_.read(offset, out); }
  void write(std::uint64_t offset, ByteView bytes) override { output_.write(offset, bytes); }

  Input& input_;
  Output& output_;
  std::optional<SharedFiles> shared_;
  OutputWriter writer_;
  bool starved_ = false;
  bool withholds_ = false;
  std::uint64_t written_ = 0;
  std::map<std::uint64_t, Buffer> held_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t max_held_bytes_;
};

}  // namespace counterchain
