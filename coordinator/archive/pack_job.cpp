#include "coordinator/archive/pack_job.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "common/task/execute.hpp"
#include "common/task/pack_run.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {
namespace {

// For nodes that cannot reach the files: turns a source's packs into segments that carry their
// data, and does the reading and writing here.
class Streamed final : public TaskSource {
 public:
  Streamed(TaskSource& packs, std::uint64_t most_bytes_held)
      : packs_(packs), most_bytes_held_(most_bytes_held) {}

  Error explained(const Error& refusal) const override { return packs_.explained(refusal); }

  std::optional<Assignment> next() override {
    if (bytes_held_ >= most_bytes_held_) {
      return std::nullopt;
    }
    if (open_.empty() || !open_.back().run.has_next()) {
      // Each holds some files open.
      constexpr std::size_t most_open = 16;
      std::optional<Assignment> pack = open_.size() < most_open ? packs_.next() : std::nullopt;
      if (!pack) {
        return std::nullopt;
      }
      open_.emplace_back(std::move(*pack));
    }
    PackRun& run = open_.back().run;
    const auto task = std::make_shared<Task>(run.next());
    auto& segment = std::get<Segment>(task->work);
    segment.payload = {Buffer(segment.size())};
    run.read(segment.piece.read_offset, segment.payload.data.bytes());
    segments_.push_back({segment.piece, !run.has_next()});
    bytes_held_ += task->size();
    return Assignment{first_id_ + segments_.size() - 1, task};
  }

  void take(const Assignment& assignment, const Result& result, std::size_t node) override {
    segments_[assignment.id - first_id_].result = result;
    for (; !segments_.empty() && segments_.front().result; segments_.pop_front(), ++first_id_) {
      const auto& [piece, ends_pack, outcome] = segments_.front();
      OpenPack& pack = open_.front();
      if (outcome->data.size() != 0) {
        pack.run.write(piece.write_offset, outcome->data.bytes());
      }
      pack.run.take(piece, *outcome);
      bytes_held_ -= piece.size;
      if (ends_pack) {
        packs_.take(pack.assignment, pack.run.finish(), node);
        open_.pop_front();
      }
    }
  }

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

}  // namespace

void ArchiveContext::require_shared(const fs::path& path) const {
  if (!shared.empty() && !lies_within(path, shared)) {
    throw Error(Failure::usage,
                {"with {}, {} must be under {}", Setting{"shared"}, path.string(), shared.string()},
                {"move it there, or leave out {} to stream it", Setting{"shared"}});
  }
}

std::optional<gid_t> ArchiveContext::shared_group() const {
  return workers_are_own ? std::nullopt : std::optional(File::open(shared, O_PATH).status().st_gid);
}

void ArchiveContext::let_workers_pass(const fs::path& directory) const {
  const File made = File::open(directory, O_RDONLY | O_DIRECTORY);
  if (const mode_t mode = made.status().st_mode & ALLPERMS;
      !shared.empty() && !workers_are_own && (mode & S_IXOTH) == 0) {
    open_to_group(made, shared_group(), mode | S_IXGRP);
  }
}

PackJob::PackJob(const ArchiveContext& context, Nodes nodes)
    : Job(nodes.pool, std::move(nodes.settings)),
      context_(context),
      pack_root_{on_workers() ? real_path_of(context.shared) : "/", false,
                 std::bind_front(&PackJob::advance, this)} {}

JobStats PackJob::run_packs(bool checks_itself) {
  ScheduleSettings how = settings().schedule;
  how.recheck = how.recheck && !(is_whole() && checks_itself);
  Streamed streamed(*this, usual_bytes_in_flight(pool()));
  return stats_from(
      schedule(is_whole() ? static_cast<TaskSource&>(*this) : streamed, pool(), how, caller()));
}

std::shared_ptr<const Task> PackJob::new_task(const Scheme& scheme, Secret file_key,
                                              Pack pack) const {
  pack.root = &pack_root_;
  const bool with_receipt = pack.operation == Operation::open && rechecks_whole_packs();
  return ready({.scheme = scheme, .key = std::move(file_key), .work = std::move(pack)},
               with_receipt);
}

std::string PackJob::path_for_nodes(const fs::path& real) const {
  return normal_path(real.lexically_relative(pack_root_.path).native());
}

Result PackJob::run_here(Task task) {
  const PackRoot here{pack_root_.path, false,
                      [this](std::uint64_t /*bytes*/) { caller().pulse(); }};
  std::get<Pack>(task.work).root = &here;
  return execute_here(std::move(task));
}

Result PackJob::do_again_here(const Task& task, const Result& doubted, std::size_t node) {
  Result result = run_here(task);
  if (result.faults.empty() && !std::exchange(warned_, true)) {
    const Fault& fault = doubted.faults[0];
    caller().tell(Notice::warning, fmt::format("doing here what {} could not: {}",
                                               pool().nodes()[node].name, fault.cause));
    if (const Phrase hint = hint_for(fault.code); !hint.spelled().empty()) {
      caller().tell(Notice::info, {"hint: {}", hint});
    }
  }
  return result;
}

void PackJob::advance(std::uint64_t bytes) {
  if (abandoned_) {
    throw Error(Failure::workers, "the job has ended");
  }
  count_done(on_workers() ? 0 : bytes);
  // With workers, whatever runs in this process runs on the job's own thread.
  if (!pool().traits().is_in_process) {
    caller().pulse();
  }
}

}  // namespace counterchain
