#pragma once

#include <filesystem>
#include <map>

#include "common/format/header/damage.hpp"
#include "common/format/header/history.hpp"
#include "coordinator/archive/context.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {

struct ArchiveOutcome {
  JobStats stats{};
  // All but directories.
  std::uint64_t files = 0;
  std::uint64_t files_unchanged = 0;
  std::uint64_t packs = 0;
  std::uint64_t segments = 0;
  // In the order of the entries, then what has hit no file.
  std::vector<Damage> damage{};
  // The cause for each path.
  std::map<std::string, std::string> failures{};
  // The rest is as in Report.
  std::string snapshot{};
  std::uint64_t files_kept = 0;
  std::uint64_t files_removed = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_stored = 0;
  std::uint64_t bytes_freed = 0;
  std::vector<ArchiveChange> differences{};
  std::vector<Snapshot> kept{};
  std::vector<Snapshot> dropped{};
};

// What all jobs with packs do alike: hand them whole to nodes that reach the files, and stream them
// to others.
class PackJob : public Job {
 public:
  void abandon() noexcept final { abandoned_ = true; }

 protected:
  PackJob(const std::filesystem::path& archive, const ArchiveContext& context, Nodes nodes);

  // With `checks_itself`, whole packs are left out of the scheduler's rechecking.
  JobStats run_packs(bool checks_itself = false);

  std::shared_ptr<const Task> new_task(const Scheme& scheme, Secret file_key, Pack pack) const;
  // Of a pack that is open, with all but the parts.
  std::shared_ptr<const Task> reading_task(const InnerFile& file, const StoredPack& stored,
                                           Pack pack) const;
  // One attempt at sealing, into a pack of its own. finished_pack() gives that of the first to end.
  std::shared_ptr<const Task> sealing_task(const RunKey& key, const Header& settings, Pack pack);
  std::unique_ptr<NewPack> finished_pack(const Task& task, const Result& result);
  void discard_attempt(const Task& task) { attempts_.erase(pack_in(task).file); }
  static const Pack& pack_in(const Task& task) { return std::get<Pack>(task.work); }

  // By which a node finds that, given a path without symbolic links.
  std::string path_for_nodes(const std::filesystem::path& real) const;

  // A worker's faults may be its own, such as a lack of permission, and it names only the first.
  bool is_in_doubt(const Result& result) const { return on_workers() && !result.faults.empty(); }
  // On the job's own thread, also once the nodes have finished.
  Result run_here(Task task);
  Result do_again_here(const Task& task, const Result& doubted, std::size_t node);
  // Once for a job.
  void warn_of_doing_here(std::size_t node, const std::string& cause, ErrorCode code);
  // For progress, which workers do not report within a pack.
  void count_as_done(const Task& task) { count_done(on_workers() ? task.size() : 0); }

  const ArchiveContext& context() const { return context_; }
  const std::filesystem::path& archive() const { return archive_; }
  bool on_workers() const { return !context_.shared.empty(); }
  bool rechecks_whole_packs() const { return is_whole() && settings().schedule.recheck; }

 private:
  bool is_whole() const { return on_workers() || pool().traits().reaches_storage; }
  void advance(std::uint64_t bytes);

  const ArchiveContext& context_;
  NodeRoot pack_root_;
  std::atomic<bool> abandoned_ = false;
  // Without symbolic links.
  std::filesystem::path archive_;
  // By their file. Those that came second stay, since a slow worker may not yet have opened them.
  std::map<std::string, std::unique_ptr<NewPack>> attempts_;
  bool warned_ = false;
};

}  // namespace counterchain
