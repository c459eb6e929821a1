#include "coordinator/job/jobs.hpp"

#include <algorithm>

#include "common/task/segment_cursor.hpp"

namespace counterchain {
namespace {

class SealJob final : public StreamJob {
 public:
  SealJob(const Container& container, const JobContext& context)
      : StreamJob(context), cursor_(container, Operation::seal) {}

  JobStats run() {
    if (const std::optional<std::uint64_t> size = input().size()) {
      output().resize(cursor_.geometry().file_size_for(*size));
    }
    put(0, Buffer::copied(cursor_.container().header_bytes));
    JobStats stats = run_tasks();
    // Only now, so that a pipe's reader never gets a complete file made from a changing input.
    put(cursor_.geometry().stored_start(cursor_.index() - 1), last_segment_);
    stats.bytes = plaintext_size_;
    return stats;
  }

 private:
  std::optional<Assignment> next_task() override {
    if (ended_ || backlogged() || !has_arrived(cursor_.full_size())) {
      return std::nullopt;
    }
    const auto [size, last, payload] = load(direct_payload(), plaintext_size_, cursor_.full_size());
    Task task = cursor_.next(size, last, payload);
    plaintext_size_ += size;
    ended_ = last;
    if (shares_files()) {
      plan_pages(std::get<Segment>(task.work).paging);
    }
    return assign(cursor_.index() - 1, std::move(task));
  }

  // Segments do not end on pages. Left to the coordinator, their ends would be a sixteenth of a
  // file.
  void plan_pages(Paging& paging) {
    const std::uint64_t left = *input().size() - plaintext_size_;
    const std::uint64_t next_size = std::min(left, cursor_.full_size());
    const bool spills = next_size >= Paging::page_size;
    paging.start_is_taken = std::exchange(last_task_spills_, spills);
    if (spills) {
      paging.next_size = next_size;
      paging.next_key = cursor_.keys(next_size == left);
    }
  }

  void on_result(const Assignment& assignment, const Result& result) override {
    if (ended_ && assignment.id == cursor_.index() - 1) {
      last_segment_ = result.data;
    } else {
      put(cursor_.geometry().stored_start(assignment.id), result.data);
    }
  }

  SegmentCursor cursor_;
  std::uint64_t plaintext_size_ = 0;
  Buffer last_segment_;
  bool ended_ = false;
  bool last_task_spills_ = false;
};

}  // namespace

JobStats seal(const Container& container, const JobContext& context) {
  return SealJob(container, context).run();
}

}  // namespace counterchain
