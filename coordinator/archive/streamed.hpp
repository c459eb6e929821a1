#pragma once

#include <deque>

#include "common/task/pack_run.hpp"
#include "coordinator/schedule/task_source.hpp"

namespace counterchain {

// For nodes that cannot reach the files: turns a source's packs into segments that carry their
// data, and does the reading and writing here.
class Streamed final : public TaskSource {
 public:
  Streamed(TaskSource& packs, std::uint64_t most_bytes_held)
      : packs_(packs), most_bytes_held_(most_bytes_held) {}

  std::optional<Assignment> next() override;
  void take(const Assignment& assignment, const Result& result, std::size_t node) override;

 private:
  struct OpenPack {
    explicit OpenPack(Assignment whole) : assignment(std::move(whole)), run(*assignment.task) {}

    Assignment assignment;
    PackRun run;
  };

  struct Pending {
    Piece piece;
    bool ends_pack;
    std::optional<Result> result{};
  };

  TaskSource& packs_;
  std::uint64_t most_bytes_held_;
  std::uint64_t bytes_held_ = 0;
  std::deque<OpenPack> open_;
  // Those not yet written, and the id of the first.
  std::deque<Pending> segments_;
  std::uint64_t first_id_ = 0;
};

}  // namespace counterchain
