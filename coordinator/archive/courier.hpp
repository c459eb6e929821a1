#pragma once

#include <set>

#include "coordinator/archive/context.hpp"

namespace counterchain {

struct ErrandBatch {
  std::vector<Errand> errands;
  // Is given a sighting for each.
  std::function<void(std::vector<Sighting>&)> take;
};

class ErrandSource {
 public:
  virtual ~ErrandSource() = default;

  virtual bool changes_the_tree() const = 0;
  // How many it knows of.
  virtual std::size_t waiting() const = 0;
  // About so many, and at most Errands::most. Nothing means: not before more sightings come.
  virtual std::optional<ErrandBatch> next(std::size_t wanted) = 0;
};

// Has errands run in one directory tree: by the workers, where they share it and see it as this
// host does, and otherwise here. Either way many are under way at once. What a worker fails at is
// tried again here, so a sighting is always what this host would have found.
class Courier {
 public:
  // Errors give the tree that name. Without a context it uses no workers.
  Courier(const std::filesystem::path& real, const std::string& name, const Caller& caller,
          const ArchiveContext* context);

  // For the job's own thread.
  Beneath& files() { return files_; }
  const Beneath& files() const { return files_; }

  void run(ErrandSource& source);
  std::vector<Sighting> run_here(std::span<const Errand> errands);

  using Numbers = std::vector<std::uint32_t>;
  using Take = std::function<void(std::uint32_t, Sighting&)>;
  // Both are called on this thread, and `make` in order.
  void for_each(const Numbers& numbers, const std::function<Errand(std::uint32_t)>& make,
                const Take& take);
  // For what no worker may do. The step runs on any thread, and its Error is the sighting's
  // problem.
  void for_each_here(const Numbers& numbers,
                     const std::function<void(std::uint32_t, Beneath&, Sighting&)>& step,
                     const Take& take);

  // On this host, which is all that it knows of.
  bool is_mount_point(std::string_view path) const { return mounts_.contains(path); }
  // Workers may see something else there, or would take long to get there.
  bool is_out_of_reach(std::string_view path) const;
  // Whether it is worth their while to make so many files, and they would make them as this host
  // does.
  bool workers_make(std::size_t files);

  // If so, a task for workers should ask for their view of the tree.
  bool wants_views();
  // Whether that node has shown, by now, that it sees what this host sees.
  bool believes(std::size_t node, const Result& result);

 private:
  class Round;

  bool workers_take(std::size_t errands) const;
  // For workers.
  Errands no_errands();

  const Caller& caller_;
  const ArchiveContext* context_;
  Beneath files_;
  NodeRoot here_;
  // Under the workers' share, if there is one.
  std::optional<std::string> path_in_share_;
  // This host's mount points in the tree, and those that workers have met.
  std::set<std::string, std::less<>> mounts_;
  std::set<std::string, std::less<>> foreign_;
  Bytes own_view_;
  std::set<std::size_t> believed_;
  bool has_asked_all_ = false;
  bool has_met_another_view_ = false;
};

Courier::Numbers numbers_below(std::size_t count);

}  // namespace counterchain
