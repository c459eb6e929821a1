#include "coordinator/job/seal_job.hpp"

#include <algorithm>

#include "common/container/geometry.hpp"

namespace counterchain {
namespace {

class SealJob final : public Job {
 public:
  SealJob(const Container& container, const JobContext& context)
      : Job(context), container_(container), geometry_(container) {}

  JobStats run() {
    if (const std::optional<std::uint64_t> size = input().size()) {
      output().resize(geometry_.file_size_for(*size));
    }
    put(0, Buffer::copied(container_.header_bytes));
    JobStats stats = run_tasks();
    // Only now, so that a pipe's reader never gets a complete file made from a changing input.
    put(geometry_.stored_start(next_index_ - 1), last_segment_);
    stats.bytes = plaintext_size_;
    return stats;
  }

 private:
  std::optional<Assignment> next_task() override {
    if (ended_ || backlogged() || !has_arrived(container_.segment_size)) {
      return std::nullopt;
    }
    const std::uint64_t index = next_index_++;
    const auto task = new_task(Operation::seal_segment, container_.scheme, {}, true);
    ended_ = load_piece(*task, plaintext_size_, container_.segment_size);
    task->key = container_.keys.for_segment(container_.scheme, index, ended_);
    task->pieces[0].write_offset = geometry_.stored_start(index);
    plaintext_size_ += task->size();
    if (task->paging) {
      plan_pages(*task->paging);
    }
    return Assignment{index, task};
  }

  // Segments do not end on pages. Left to the coordinator, their ends would be a sixteenth of a
  // file.
  void plan_pages(Paging& paging) {
    const std::uint64_t left = *input().size() - plaintext_size_;
    const std::uint64_t next_size = std::min(left, container_.segment_size);
    const bool spills = next_size >= Paging::page_size;
    paging.start_is_taken = std::exchange(last_task_spills_, spills);
    if (spills) {
      paging.next_size = next_size;
      paging.next_key =
          container_.keys.for_segment(container_.scheme, next_index_, next_size == left);
    }
  }

  void on_result(const Assignment& assignment, const Result& result,
                 std::size_t /*node*/) override {
    if (ended_ && assignment.id == next_index_ - 1) {
      last_segment_ = result.data;
    } else {
      put(geometry_.stored_start(assignment.id), result.data);
    }
  }

  const Container& container_;
  Geometry geometry_;
  std::uint64_t next_index_ = 0;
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
