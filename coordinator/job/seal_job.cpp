#include "coordinator/job/jobs.hpp"

#include <algorithm>

#include "common/task/segment_cursor.hpp"

namespace counterchain {
namespace {

class SealJob final : public StreamJob {
 public:
  SealJob(const Container& container, const JobContext& context)
      : StreamJob(context), cursor_(container, Operation::seal, settings().kernel) {}

  JobStats run() {
    if (const std::optional<std::uint64_t> size = input().size()) {
      output().resize(cursor_.geometry().file_size_for(*size));
    }
    choose_task_size();
    put(0, Buffer::copied(cursor_.container().header_bytes));
    JobStats stats = run_tasks();
    // Only now, so that a pipe's reader never gets a complete file made from a changing input.
    put(cursor_.geometry().stored_start(*last_id_), last_output_);
    stats.bytes = plaintext_size_;
    return stats;
  }

 private:
  // Each thread needs work, and one that is handed its data needs a second task on the way.
  void choose_task_size() {
    std::uint64_t for_all = input().size().value_or(UINT64_MAX);
    if (!shares_files() && !pool().traits().reaches_storage) {
      for_all = SegmentCursor::share_on_a_link;
    } else if (!direct_payload().stores_output()) {
      for_all = std::min(for_all, usual_bytes_in_flight(pool()) / 2);
    }
    task_size_ = cursor_.task_size(for_all / threads());
    widen_backlog(task_size_ / cursor_.full_size());
  }

  std::optional<Assignment> next_task() override {
    if (last_id_ || backlogged()) {
      return std::nullopt;
    }
    // A slow stream's segments do not wait for the later ones.
    const bool is_whole = has_arrived(task_size_);
    if (!is_whole && (task_size_ == cursor_.full_size() || !has_arrived(cursor_.full_size()))) {
      return std::nullopt;
    }
    const auto [size, last, payload] =
        load(direct_payload(), plaintext_size_, is_whole ? task_size_ : cursor_.full_size());
    const std::uint64_t id = cursor_.index();
    Task task = cursor_.next(size, last, payload);
    plaintext_size_ += size;
    if (last) {
      last_id_ = id;
    }
    if (shares_files()) {
      plan_pages(std::get<Segment>(task.work).paging);
    }
    return assign(id, std::move(task));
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
    if (assignment.id == last_id_) {
      last_output_ = result.data;
    } else {
      put(cursor_.geometry().stored_start(assignment.id), result.data);
    }
  }

  SegmentCursor cursor_;
  std::uint64_t task_size_ = 0;
  std::uint64_t plaintext_size_ = 0;
  // A task's id is the number of its first segment.
  std::optional<std::uint64_t> last_id_;
  Buffer last_output_;
  bool last_task_spills_ = false;
};

}  // namespace

JobStats seal(const Container& container, const JobContext& context) {
  return SealJob(container, context).run();
}

}  // namespace counterchain
