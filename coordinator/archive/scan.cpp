#include "coordinator/archive/scan.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/file_system.hpp"
#include "coordinator/archive/excludes.hpp"
#include "coordinator/archive/host_key.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/archive/walk.hpp"

namespace counterchain {
namespace {

// The tree and the last index are gone through together, in the same order.
// The snapshot is therefore the same, wherever and in whatever order the walk's calls ran.
class Scan final : public Walk::Visitor {
 public:
  Scan(Tree& tree, Index last, std::deque<IndexEntry> recorded, const ScanRules& rules)
      : tree_(tree),
        rules_(rules),
        excludes_(rules.exclude, tree.directory()),
        old_(std::exchange(last.entries, {})),
        recorded_(std::move(recorded)),
        revision_{std::move(last), rules.pack_is_lost, rules.drops_missing, rules.drops_failed} {
    for (const IndexEntry& entry : old_) {
      last_link_ = std::max(last_link_, entry.link);
    }
  }

  Revision run() {
    const std::size_t old_paths = old_.size() - (!old_.empty() && old_[0].path.empty() ? 1 : 0);
    Walk walk(tree_.lone_name(), *this);
    tree_.courier().run(walk);
    while (!old_.empty()) {
      leave();
    }
    check_limit();
    excludes_.warn_of_unused(caller_);
    revision_.continues = old_paths != 0 && (!rules_.drops_missing || 2 * paths_found_ > old_paths);
    revision_.find_moved_files();
    return std::move(revision_);
  }

  std::optional<Errand> errand_for(const std::string& path) override {
    caller_.pulse();
    bool depends_on_type = false;
    // Nothing touches what is left out, which may be a mount that hangs.
    if (is_excluded(path,
                    [&] {
                      depends_on_type = true;
                      return false;
                    }) &&
        !depends_on_type) {
      return std::nullopt;
    }
    Errand errand{Errand::Kind::look, std::string(tree_.real(path))};
    if (path.size() > max_path_size ||
        (depends_on_type && excludes_.match(path, [] { return true; }, false))) {
      errand.entering = Errand::Entering::none;
    } else if (rules_.one_file_system) {
      errand.entering = Errand::Entering::on_own_device;
    }
    if (depends_on_type) {
      undecided_.insert(path);
    }
    return errand;
  }

  bool enters(const std::string& path, const Sighting& found) override {
    return !or_nothing([&] { return is_the_archive(path, found.status); });
  }

  void visit(std::string path, Sighting& found) override {
    const bool is_undecided = undecided_.erase(path) != 0;
    while (!open_.empty() && !is_within(path, open_.back().path)) {
      open_.pop_back();
    }
    const bool is_top = std::exchange(is_at_top_, false);
    // The walk is ahead, and so has entered directories that have failed.
    if ((!is_top &&
         (open_.empty() || open_.back().path.size() != split_last_name(path).first.size())) ||
        (is_undecided && is_excluded(path, [&] { return S_ISDIR(found.status.st_mode); }))) {
      return;
    }
    while (!old_.empty() && comes_before(old_.front().path, path)) {
      leave();
    }
    if (!failures_.attempt(path, [&] { take_unless_gone(path, found); })) {
      if (is_top) {
        throw Error(Failure::io, "nothing was archived");
      }
      pass_over(path, rules_.drops_failed);
    }
    check_limit();
    rules_.count_files(revision_.files);
  }

 private:
  std::deque<IndexEntry>& entries() { return revision_.index.entries; }

  void check_limit() {
    if (entries().size() > rules_.most_entries) {
      throw Error(Failure::usage,
                  fmt::format("a snapshot holds at most {} entries", rules_.most_entries),
                  {"archive the subdirectories one by one, or use {}", Setting{"exclude"}});
    }
  }

  bool old_is_within(std::string_view path) const {
    return !old_.empty() && is_within(old_.front().path, path);
  }

  void keep_one() {
    entries().push_back(std::move(old_.front()));
    old_.pop_front();
  }

  void keep_all_within(const std::string& path) {
    while (old_is_within(path)) {
      keep_one();
    }
  }

  // It is a mount point, and has something in it.
  bool old_is_on_a_disk() const {
    return !rules_.drops_missing_disks && old_.size() > 1 && old_[0].more().is_mount_point &&
           is_within(old_[1].path, old_[0].path);
  }

  Phrase missing_disk(std::string_view path) const {
    return {
        "the disk at {} is not mounted or is empty, so its files are kept; if they are gone for "
        "good, add {}",
        tree_.name_of(path), Setting{"drop-missing-disks"}};
  }

  bool is_excluded(const std::string& path, const std::function<bool()>& is_directory) {
    return path != tree_.lone_name() && excludes_.match(path, is_directory);
  }

  void note_departure(IndexEntry& file) {
    revision_.files_removed += S_ISDIR(file.mode) ? 0 : 1;
    if (!file.cells.empty()) {
      revision_.departed.emplace_back(Revision::Identity(file), std::move(file.cells));
    }
  }

  // The old entries there are left out of this run.
  void pass_over(const std::string& path, bool drops) {
    while (drops && old_is_within(path)) {
      revision_.files_removed += S_ISDIR(old_.front().mode) ? 0 : 1;
      old_.pop_front();
    }
    keep_all_within(path);
  }

  // The next old entry has left the tree. A directory stays if anything in it does.
  void leave() {
    std::vector<std::size_t> doomed;
    do {
      const std::string path = old_.front().path;
      if (path.empty()) {
        keep_one();
      } else if (!rules_.drops_missing) {
        keep_all_within(path);
      } else if (excludes_.match(path, [&] { return S_ISDIR(old_.front().mode); })) {
        pass_over(path, rules_.drops_excluded);
      } else if (old_is_on_a_disk()) {
        failures_.add(path, missing_disk(path));
        keep_all_within(path);
      } else {
        doomed.push_back(entries().size());
        keep_one();
      }
      for (; !doomed.empty() && !old_is_within(entries()[doomed.back()].path); doomed.pop_back()) {
        if (doomed.back() + 1 == entries().size()) {
          note_departure(entries().back());
          entries().pop_back();
        }
      }
    } while (!doomed.empty());
  }

  void take_unless_gone(const std::string& path, Sighting& found) {
    try {
      take(path, found);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::no_such_file || open_.empty() || !tree_.lacks(path)) {
        throw;
      }
    }
  }

  // Another directory may have its inode number, but neither its path nor this run's lock.
  bool is_the_archive(const std::string& path, const struct stat& status) {
    if (!S_ISDIR(status.st_mode) || !archive_ || !same_file(status, *archive_)) {
      return false;
    }
    if (lies_within(tree_.directory() / path, rules_.archive)) {
      return true;
    }
    const std::string lock = (fs::path(path) / lock_name).string();
    return tree_.status_of(lock) &&
           have_same_bytes(File::open(rules_.archive / lock_name, O_RDONLY),
                           tree_.open(lock, O_RDONLY));
  }

  // It would let today's readers open that host's later snapshots. By its name, it is also known in
  // a file system's snapshot and in another user's home.
  bool is_a_host_key(const std::string& path, const struct stat& status) {
    return S_ISREG(status.st_mode) && path.ends_with(split_last_name(host_key_name).second) &&
           (tree_.directory() / tree_.real(path))
               .native()
               .ends_with("/" + std::string(host_key_name));
  }

  void take(const std::string& path, Sighting& found) {
    if (path.size() > max_path_size) {
      throw Error(Failure::io, fmt::format("{} has a path of more than {} bytes",
                                           tree_.name_of(path), max_path_size));
    }
    const struct stat& status = found.status;
    if (status.st_mode == 0) {
      found.throw_any_problem();
      return;
    }
    IndexEntry entry{path};
    entry.take_status(status);
    paths_found_ += !path.empty() && old_version_of(entry) != nullptr ? 1 : 0;
    if (is_the_archive(path, status)) {
      caller_.tell(Notice::detail, "leaving out the archive itself, " + tree_.name_of(path));
    } else if (is_a_host_key(path, status)) {
      caller_.tell(Notice::detail, "leaving out a host's own key, " + tree_.name_of(path));
      pass_over(path, true);
    } else if (S_ISDIR(entry.mode)) {
      take_directory(std::move(entry), found);
    } else if (S_ISREG(entry.mode) || S_ISLNK(entry.mode)) {
      take_file(std::move(entry), found);
    } else {
      caller_.tell(Notice::warning, fmt::format("skipping {}: it is a device, a socket or a FIFO",
                                                tree_.name_of(path)));
    }
  }

  const IndexEntry* old_version_of(const IndexEntry& entry) const {
    return !old_.empty() && old_.front().path == entry.path ? &old_.front() : nullptr;
  }

  // A rename leaves the times of what it moves alone, and files made in one tick share theirs. An
  // index of format 1 has only the directories' inode numbers.
  bool may_be_same_file(const IndexEntry& old, const IndexEntry& entry) {
    if (open_.empty()) {
      return old.inode == 0 || old.inode == entry.inode ||
             !has_lasting_inodes(tree_.open(entry.path, O_PATH));
    }
    return !open_.back().has_lasting_inodes ||
           (old.inode == 0 ? !open_.back().was_swapped : old.inode == entry.inode);
  }

  bool is_unchanged(const IndexEntry& entry) {
    const IndexEntry* old = old_version_of(entry);
    return old != nullptr && !rules_.reads_all && old->has_status_of(entry) &&
           may_be_same_file(*old, entry) &&
           std::ranges::all_of(old->cells, std::bind_front(&Revision::may_name, &revision_));
  }

  void keep_as(const IndexEntry& entry) {
    keep_one();
    entries().back().inode = entry.inode;
  }

  void take_directory(IndexEntry entry, Sighting& found) {
    found.throw_any_problem();
    if (rules_.one_file_system && found.is(Sighting::other_device)) {
      const std::string path = entry.path;
      entry.extras = std::make_shared<Extras>(Extras{.is_mount_point = true});
      entry.unsettle();
      replace_with(std::move(entry));
      pass_over(path, rules_.drops_excluded);
      return;
    }
    const IndexEntry* old = old_version_of(entry);
    const bool is_mounted = found.is(Sighting::mount_point);
    // A container has an empty mount where its host has none.
    const bool lacks_disk =
        (!is_mounted || found.content.empty()) && old != nullptr && old_is_on_a_disk();
    if (lacks_disk && rules_.drops_missing) {
      throw Error(Failure::io, missing_disk(entry.path));
    }
    const bool was_swapped = old != nullptr && old->inode != 0 && old->inode != entry.inode;
    if (lacks_disk) {
      keep_one();
    } else if (is_unchanged(entry) && old->more().is_mount_point == is_mounted) {
      keep_as(entry);
    } else {
      tree_.complete(entry, std::move(found.attributes), {.is_mount_point = is_mounted});
      replace_with(std::move(entry));
    }
    open_.push_back({entries().back().path, found.is(Sighting::lasting_inodes), was_swapped});
  }

  // Returns the version that it replaces.
  std::unique_ptr<IndexEntry> replace_with(IndexEntry entry) {
    std::unique_ptr<IndexEntry> earlier;
    if (old_version_of(entry) != nullptr) {
      revision_.files_removed += S_ISDIR(entry.mode) && !S_ISDIR(old_.front().mode) ? 1 : 0;
      earlier = std::make_unique<IndexEntry>(std::move(old_.front()));
      std::string().swap(earlier->path);

      old_.pop_front();
    }
    entries().push_back(std::move(entry));
    return earlier;
  }

  void drop_directory_in_place_of(const IndexEntry& entry) {
    const std::size_t count = entries().size();
    if (old_.size() > 1 && is_within(old_[1].path, entry.path)) {
      leave();
    }
    if (entries().size() != count) {
      throw Error(Failure::io, {"{} was a directory, whose contents only {} drops",
                                tree_.name_of(entry.path), Setting{"delete"}});
    }
  }

  // The earlier entry that this is another name of. Inode numbers do not show that, since they
  // repeat where a mount holds several file systems, as FUSE and exports of btrfs do. So without a
  // handle the contents decide, unless the last run has found the link.
  std::optional<std::size_t> original_of(const IndexEntry& entry, const Sighting& found,
                                         bool is_as_it_was) {
    const struct stat& status = found.status;
    const std::string& handle = found.handle;
    const std::uint64_t mark =
        handle.empty() ? nanoseconds_of(status.st_ctim) : std::hash<std::string>()(handle);
    const std::size_t number =
        first_names_.try_emplace({status.st_dev, status.st_ino, mark}, entries().size())
            .first->second;
    if (number >= entries().size()) {
      return std::nullopt;
    }
    const IndexEntry& first = entries()[number];
    const bool is_link = first.has_status_of(entry) &&
                         (!handle.empty() || (is_as_it_was && old_.front().link == first.link) ||
                          tree_.have_same_content(first.path, entry.path, entry.mode));
    return is_link ? std::optional(number) : std::nullopt;
  }

  void take_file(IndexEntry entry, Sighting& found) {
    found.throw_any_problem();
    drop_directory_in_place_of(entry);
    const bool is_linked = found.status.st_nlink > 1;
    const auto number = static_cast<std::uint32_t>(entries().size());
    bool stays = is_unchanged(entry);
    if (const auto original = is_linked ? original_of(entry, found, stays) : std::nullopt) {
      stays = stays && old_.front().link == entries()[*original].link;
      if (!stays) {
        revision_.links.push_back({.entry = number,
                                   .original = static_cast<std::uint32_t>(*original),
                                   .earlier = replace_with(std::move(entry))});
      } else {
        keep_unchanged(entry);
      }
    } else {
      // A file keeps its number as a link, unless another has taken that.
      stays = stays &&
              (old_.front().link == 0 ? !is_linked : links_kept_.insert(old_.front().link).second);
      if (stays) {
        keep_unchanged(entry);
      } else {
        entry.link = is_linked ? ++last_link_ : 0;
        take_changed(std::move(entry), found);
      }
    }
    ++revision_.files;
  }

  void keep_unchanged(const IndexEntry& entry) {
    keep_as(entry);
    ++revision_.files_unchanged;
  }

  void take_changed(IndexEntry entry, Sighting& found) {
    if (S_ISLNK(entry.mode)) {
      tree_.complete(entry, std::move(found.attributes), {.target = std::move(found.content)});
      replace_with(std::move(entry));
      return;
    }
    // Its calls are nothing beside its data, which would be read in vain if it had changed by then.
    const bool is_large = entry.size > 64 * mebibyte;
    Revision::Change change{.entry = static_cast<std::uint32_t>(entries().size()),
                            .sight = is_large || open_.empty() ? Revision::Sight::needs_a_look
                                                               : Revision::Sight::unopened,
                            .looks_sparse = looks_sparse(found.status),
                            .has_lasting_inode = !open_.empty() && open_.back().has_lasting_inodes};
    std::uint64_t bytes = entry.size;
    take_recorded_cells(entry, change.likely);
    for (const Cell& cell : entry.cells) {
      bytes -= std::min<std::uint64_t>(bytes, cell.length);
    }
    revision_.bytes_to_read += bytes;
    change.earlier = replace_with(std::move(entry));
    revision_.to_read.push_back(std::move(change));
  }

  // The entry gets those of the very version that is there.
  void take_recorded_cells(IndexEntry& entry, std::vector<Cell>& others) {
    for (; !recorded_.empty() && !comes_before(entry.path, recorded_.front().path);
         recorded_.pop_front()) {
      if (const IndexEntry& file = recorded_.front(); file.path == entry.path) {
        std::vector<Cell>& cells =
            file.has_status_of(entry) && may_be_same_file(file, entry) ? entry.cells : others;
        cells.insert(cells.end(), file.cells.begin(), file.cells.end());
      }
    }
    std::ranges::stable_sort(entry.cells, {}, &Cell::offset);
    std::ranges::stable_sort(others, {}, &Cell::offset);
  }

  struct OpenDirectory {
    std::string path;

    bool has_lasting_inodes;
    // It is another than the index had there.
    bool was_swapped;
  };

  Tree& tree_;
  const ScanRules& rules_;

  FileFailures& failures_ = tree_.failures();
  const Caller& caller_ = tree_.caller();
  Excludes excludes_;
  std::optional<struct stat> archive_ = fresh_status_of(rules_.archive);

  std::deque<IndexEntry> old_;
  std::deque<IndexEntry> recorded_;
  Revision revision_;
  // The directories on the way.
  std::vector<OpenDirectory> open_;
  bool is_at_top_ = true;
  // Paths that are excluded or not as their type turns out.
  std::set<std::string> undecided_;
  // Of the old ones.
  std::size_t paths_found_ = 0;
  // Of files with several names, by the hash of the handle or, without one, by the ctime.
  std::map<std::tuple<dev_t, ino_t, std::uint64_t>, std::size_t> first_names_;
  std::set<std::uint32_t> links_kept_;
  std::uint32_t last_link_ = 0;
};

}  // namespace

Error too_many_cells() {
  return {Failure::usage,
          fmt::format("a snapshot holds at most {} cells", max_cells),
          {"archive the subdirectories one by one, or use {}", Setting{"exclude"}}};
}

Revision scan(Tree& tree, Index last, std::deque<IndexEntry> recorded, const ScanRules& rules) {
  return Scan(tree, std::move(last), std::move(recorded), rules).run();
}

}  // namespace counterchain
