#pragma once

#include <filesystem>
#include <map>

#include "common/format/header/damage.hpp"
#include "coordinator/job/job.hpp"

namespace counterchain {

// What the work on an archive has from the engine that runs it.
struct ArchiveContext {
  Caller caller;
  // This host's mount of the workers' directory, if there is one.
  std::filesystem::path shared;
  // They run as this user.
  bool workers_are_own;
  // Starts the nodes, for so many bytes and files. It is called at most once.
  std::function<Nodes(const std::string& title, std::uint64_t bytes, std::uint64_t files)> start;
  std::function<void(std::uint64_t files)> count_files;
  // For what is sealed without the nodes.
  std::string kernel{auto_kernel};

  // Throws if workers are to open it, and could not.
  void require_shared(const std::filesystem::path& path) const;
  // That of the workers, by which they may write what is made for them. Our own need none.
  std::optional<gid_t> shared_group() const;
  // Through a directory that this run has made, whatever the umask.
  void let_workers_pass(const std::filesystem::path& directory) const;
};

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
};

// What all jobs with packs do alike: hand them whole to nodes that reach the files, and stream them
// to others.
class PackJob : public Job {
 public:
  void abandon() noexcept final { abandoned_ = true; }

 protected:
  PackJob(const ArchiveContext& context, Nodes nodes);

  // With `checks_itself`, whole packs are left out of the scheduler's rechecking.
  JobStats run_packs(bool checks_itself = false);

  std::shared_ptr<const Task> new_task(const Scheme& scheme, Secret file_key, Pack pack) const;
  // By which a node finds that, given a path without symbolic links.
  std::string path_for_nodes(const std::filesystem::path& real) const;

  // A worker's faults may be its own, such as a lack of permission, and it names only the first.
  bool is_in_doubt(const Result& result) const { return on_workers() && !result.faults.empty(); }
  // On the job's own thread, also once the nodes have finished.
  Result run_here(Task task);
  Result do_again_here(const Task& task, const Result& doubted, std::size_t node);
  // For progress, which workers do not report within a pack.
  void count_as_done(const Task& task) { count_done(on_workers() ? task.size() : 0); }
  void count_file_if(bool is_done) { context_.count_files(files_done_ += is_done ? 1 : 0); }

  const ArchiveContext& context() const { return context_; }
  bool on_workers() const { return !context_.shared.empty(); }
  bool rechecks_whole_packs() const { return is_whole() && settings().schedule.recheck; }

 private:
  bool is_whole() const { return on_workers() || pool().traits().reaches_storage; }
  void advance(std::uint64_t bytes);

  const ArchiveContext& context_;
  PackRoot pack_root_;
  std::atomic<bool> abandoned_ = false;
  std::uint64_t files_done_ = 0;
  bool warned_ = false;
};

}  // namespace counterchain
