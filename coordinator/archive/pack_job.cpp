#include "coordinator/archive/pack_job.hpp"

#include <fmt/core.h>

#include "common/task/execute.hpp"
#include "common/task/pack_run.hpp"
#include "common/task/segment_cursor.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {
namespace {

// For nodes that cannot reach the files: turns a source's packs into segments that carry their
// data, and does all else here.
class Streamed final : public TaskSource {
 public:
  Streamed(TaskSource& packs, std::uint64_t most_bytes_held)
      : packs_(packs), most_bytes_held_(most_bytes_held) {}

  Error explained(const Error& refusal) const override { return packs_.explained(refusal); }

  std::optional<Assignment> next() override {
    while (bytes_held_ < most_bytes_held_) {
      if (open_.empty() || !open_.back().has_more) {
        // Each holds some files open.
        constexpr std::size_t most_open = 16;
        std::optional<Assignment> pack = open_.size() < most_open ? packs_.next() : std::nullopt;
        if (!pack) {
          break;
        }
        open_.emplace_back(std::move(*pack));
      }
      if (std::optional<Task> task = open_.back().run->next()) {
        auto& segment = std::get<Segment>(task->work);
        segment.payload = {Buffer::copied(segment.payload.data.bytes())};
        segments_.push_back({segment.piece});
        ++open_.back().segments_out;
        bytes_held_ += segment.size();
        return Assignment{first_id_ + segments_.size() - 1,
                          std::make_shared<Task>(std::move(*task))};
      }
      open_.back().has_more = false;
      end_packs();
    }
    return std::nullopt;
  }

  void take(const Assignment& assignment, const Result& result, std::size_t node) override {
    segments_[assignment.id - first_id_].result = result;
    for (; !segments_.empty(); segments_.pop_front(), ++first_id_) {
      const auto& [piece, outcome] = segments_.front();
      if (!outcome) {
        return;
      }
      OpenPack& pack = open_.front();
      pack.run->take(piece, *outcome);
      pack.node = node;
      --pack.segments_out;
      bytes_held_ -= piece.size;
      end_packs();
    }
  }

 private:
  struct OpenPack {
    explicit OpenPack(Assignment whole)
        : assignment(std::move(whole)),
          run(start_pack(*assignment.task, SegmentCursor::share_on_a_link)) {}

    Assignment assignment;
    std::unique_ptr<PackRun> run;
    bool has_more = true;
    std::size_t segments_out = 0;
    std::size_t node = 0;
  };

  struct Pending {
    Piece piece;
    std::optional<Result> result{};
  };

  // One in which nothing has changed has no segments at all.
  void end_packs() {
    for (; !open_.empty() && !open_.front().has_more && open_.front().segments_out == 0;
         open_.pop_front()) {
      packs_.take(open_.front().assignment, open_.front().run->finish(), open_.front().node);
    }
  }

  TaskSource& packs_;
  std::uint64_t most_bytes_held_;
  std::uint64_t bytes_held_ = 0;
  std::deque<OpenPack> open_;
  // Those not yet written, and the id of the first.
  std::deque<Pending> segments_;
  std::uint64_t first_id_ = 0;
};

}  // namespace

PackJob::PackJob(const fs::path& archive, const ArchiveContext& context, Nodes nodes)
    : Job(nodes.pool, std::move(nodes.settings)),
      context_(context),
      pack_root_{on_workers() ? real_path_of(context.shared) : "/", false,
                 std::bind_front(&PackJob::advance, this), context.crew},
      archive_(fs::weakly_canonical(fs::absolute(archive))) {}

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

std::shared_ptr<const Task> PackJob::reading_task(const InnerFile& file, const StoredPack& stored,
                                                  Pack pack) const {
  pack.file = path_for_nodes(path_of(stored, archive_));
  pack.header = file.header.bytes;
  pack.plaintext_size = stored.size;
  pack.stored_size = stored.stored_size;
  return new_task(file.container.scheme, file.header.file_key, std::move(pack));
}

std::shared_ptr<const Task> PackJob::sealing_task(const RunKey& key, const Header& settings,
                                                  Pack pack) {
  auto attempt = std::make_unique<NewPack>(archive_, key, settings.scheme, settings.segment_size,
                                           caller().cleanups);
  if (on_workers()) {
    attempt->create_for_workers(context_.shared_group());
  }
  pack.file = path_for_nodes(attempt->temporary_path());
  const KeyedHeader& header = (attempts_[pack.file] = std::move(attempt))->header();
  pack.header = header.bytes;
  return new_task(Scheme(settings.scheme), header.file_key, std::move(pack));
}

// Null if nothing went into it.
std::unique_ptr<NewPack> PackJob::finished_pack(const Task& task, const Result& result) {
  auto attempt = attempts_.extract(pack_in(task).file);
  if (!attempt || result.stored_size == 0) {
    return nullptr;
  }
  attempt.mapped()->take_sizes(result);
  return std::move(attempt.mapped());
}

std::string PackJob::path_for_nodes(const fs::path& real) const {
  return normal_path(real.lexically_relative(pack_root_.path).native());
}

Result PackJob::run_here(Task task) {
  const NodeRoot here{pack_root_.path, false, [this](std::uint64_t /*bytes*/) { caller().pulse(); },
                      context_.crew};
  std::get<Pack>(task.work).root = &here;
  return execute_here(std::move(task));
}

Result PackJob::do_again_here(const Task& task, const Result& doubted, std::size_t node) {
  Result result = run_here(task);
  if (result.faults.empty() && !doubted.faults.empty()) {
    warn_of_doing_here(node, doubted.faults[0].cause, doubted.faults[0].code);
  }
  return result;
}

void PackJob::warn_of_doing_here(std::size_t node, const std::string& cause, ErrorCode code) {
  if (std::exchange(warned_, true)) {
    return;
  }
  caller().tell(Notice::warning,
                fmt::format("doing here what {} could not: {}", pool().nodes()[node].name, cause));
  if (const Phrase hint = hint_for(code); !hint.spelled().empty()) {
    caller().tell(Notice::info, {"hint: {}", hint});
  }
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
