#include "coordinator/archive/scan.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/file_system.hpp"
#include "coordinator/archive/excludes.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {
namespace {

// The entry at that place is a mount point, and has something in it.
bool holds_a_disk(const std::deque<IndexEntry>& entries, std::size_t at) {
  return at + 1 < entries.size() && entries[at].more().is_mount_point &&
         is_within(entries[at + 1].path, entries[at].path);
}

bool has_a_disk_at(const std::string& path, Tree& tree) {
  return or_nothing([&] {
    const File directory = tree.open(path, O_RDONLY | O_DIRECTORY);
    return is_mount_point(directory) && !names_in(directory).empty();
  });
}

// The tree and the last index are gone through together, in the same order.
class Scan {
 public:
  Scan(Tree& tree, Index last, std::deque<IndexEntry> recorded, const ScanRules& rules)
      : tree_(tree),
        rules_(rules),
        excludes_(archiving_.exclude, tree.directory()),
        archive_(File::open(rules.archive, O_PATH).status()),
        old_(std::move(last.entries)),
        recorded_(std::move(recorded)),
        revision_{{last.generation, std::move(last.packs)}} {
    for (const StoredPack& pack : revision_.index.packs) {
      pack_is_lost_.push_back(!is_in_place(pack, rules.archive));
    }
    for (const IndexEntry& entry : old_) {
      last_link_ = std::max(last_link_, entry.link);
    }
  }

  Revision run() {
    visit(tree_.lone_name());
    if (!failures_.causes().empty()) {
      throw Error(Failure::io, "nothing was archived");
    }
    while (!open_.empty()) {
      auto& [directory, names] = open_.back();
      if (names.empty()) {
        open_.pop_back();
        continue;
      }
      const std::string path = directory.empty() ? names.back() : directory + '/' + names.back();
      names.pop_back();
      visit(path);
      check_limit();
      rules_.count_files(revision_.files);
    }
    if ((archiving_.delete_missing || rules_.replaces_archive) && revision_.files == 0) {
      throw Error(Failure::usage,
                  {"{} is empty of files, so {} would leave an empty archive", tree_.name_of(""),
                   Setting{archiving_.delete_missing ? "delete" : "force"}},
                  "is it mounted? To have an empty archive, remove the old one first");
    }
    while (!old_.empty()) {
      leave();
    }
    check_limit();
    excludes_.warn_of_unused(caller_);
    return std::move(revision_);
  }

 private:
  std::deque<IndexEntry>& entries() { return revision_.index.entries; }

  void check_limit() {
    if (entries().size() > rules_.most_entries) {
      throw Error(Failure::usage,
                  fmt::format("an archive holds at most {} entries", rules_.most_entries),
                  {"archive the subdirectories one by one, or use {}", Setting{"exclude"}});
    }
  }

  bool old_is_within(std::string_view path) const {
    return !old_.empty() && is_within(old_.front().path, path);
  }

  void keep_one() {
    if (was_swapped(old_.front())) {
      // It must not pass for its twin in a later run.
      old_.front().changed_nanoseconds = 0;
    }
    entries().push_back(std::move(old_.front()));
    old_.pop_front();
  }

  void keep_all_within(const std::string& path) {
    while (old_is_within(path)) {
      keep_one();
    }
  }

  bool old_is_on_a_disk() const {
    return !(archiving_.delete_missing && archiving_.drop_missing_disks) && holds_a_disk(old_, 0);
  }

  Phrase missing_disk(std::string_view path) const {
    return {
        "the disk at {} is not mounted or is empty, so its files are kept; if they are gone for "
        "good, add {}",
        tree_.name_of(path), Setting{"drop-missing-disks"}};
  }

  bool is_excluded(const std::string& path) {
    return path != tree_.lone_name() && excludes_.match(path, [&] {
      const std::optional<struct stat> status = tree_.status_of(path);
      return status && S_ISDIR(status->st_mode);
    });
  }

  // The next old entry has left the tree. A directory stays if anything in it does.
  void leave() {
    std::vector<std::size_t> doomed;
    do {
      const std::string path = old_.front().path;
      if (path.empty()) {
        keep_one();
      } else if (!archiving_.delete_missing ||
                 excludes_.match(path, [&] { return S_ISDIR(old_.front().mode); })) {
        keep_all_within(path);
      } else if (old_is_on_a_disk()) {
        failures_.add(path, missing_disk(path));
        keep_all_within(path);
      } else {
        doomed.push_back(entries().size());
        keep_one();
      }
      for (; !doomed.empty() && !old_is_within(entries()[doomed.back()].path); doomed.pop_back()) {
        if (doomed.back() + 1 == entries().size()) {
          entries().pop_back();
          revision_.differs = true;
        }
      }
    } while (!doomed.empty());
  }

  void visit(const std::string& path) {
    while (!old_.empty() && comes_before(old_.front().path, path)) {
      leave();
    }
    if (!failures_.attempt(path, [&] { take(path); })) {
      keep_all_within(path);
    }
  }

  // Another directory may have its inode number, but not this run's lock.
  bool is_the_archive(const std::string& path, const struct stat& status) {
    if (!S_ISDIR(status.st_mode) || !same_file(status, archive_)) {
      return false;
    }
    const std::string lock = (fs::path(path) / lock_name).string();
    return tree_.status_of(lock) &&
           have_same_bytes(File::open(rules_.archive / lock_name, O_RDONLY),
                           tree_.open(lock, O_RDONLY));
  }

  void take(const std::string& path) {
    if (is_excluded(path)) {
      return;
    }
    if (path.size() > max_path_size) {
      throw Error(Failure::io, fmt::format("{} has a path of more than {} bytes",
                                           tree_.name_of(path), max_path_size));
    }
    const std::optional<struct stat> status = tree_.status_of(path);
    if (!status) {
      return;
    }
    IndexEntry entry{path};
    entry.take_status(*status);
    if (!tree_.lone_name().empty()) {
      entry.extras = std::make_shared<Extras>(Extras{.inode = tree_.lone_inode()});
    }
    if (is_the_archive(path, *status)) {
      caller_.tell(Notice::detail, "leaving out the archive itself, " + tree_.name_of(path));
    } else if (S_ISDIR(entry.mode)) {
      take_directory(std::move(entry), *status);
    } else if (S_ISREG(entry.mode) || S_ISLNK(entry.mode)) {
      take_file(std::move(entry), *status);
    } else {
      caller_.tell(Notice::warning, fmt::format("skipping {}: it is a device, a socket or a FIFO",
                                                tree_.name_of(path)));
    }
  }

  const IndexEntry* old_version_of(const IndexEntry& entry) const {
    return !old_.empty() && old_.front().path == entry.path ? &old_.front() : nullptr;
  }

  bool was_swapped(const IndexEntry& entry) const {
    return swapped_ && is_within(entry.path, *swapped_);
  }

  bool is_unchanged(const IndexEntry& entry, const struct stat& status) const {
    const IndexEntry* old = old_version_of(entry);
    return old != nullptr && old->has_status_of(entry) && old->may_have_inode(status.st_ino) &&
           entry.may_have_inode(old->inode()) && !was_swapped(entry) &&
           std::ranges::none_of(old->extents,
                                [&](const Extent& extent) { return pack_is_lost_[extent.pack]; });
  }

  void take_directory(IndexEntry entry, const struct stat& status) {
    const File directory = tree_.open(entry.path, O_RDONLY | O_DIRECTORY);
    std::vector<std::string> names = names_in(directory);
    std::ranges::sort(names, std::greater());
    const IndexEntry* old = old_version_of(entry);
    const bool is_mounted = is_mount_point(directory);
    // A container has an empty mount where its host has none.
    const bool lacks_disk = (!is_mounted || names.empty()) && old != nullptr && old_is_on_a_disk();
    if (lacks_disk && archiving_.delete_missing) {
      throw Error(Failure::io, missing_disk(entry.path));
    }
    if (lacks_disk || (is_unchanged(entry, status) && old->more().is_mount_point == is_mounted)) {
      keep_one();
    } else {
      tree_.complete(entry, directory, is_mounted);
      // A rename leaves its files' times alone, and files made in one tick share theirs.
      if (old != nullptr && !old->may_have_inode(entry.inode()) && !was_swapped(entry)) {
        swapped_ = entry.path;
      }
      replace_with(std::move(entry));
      revision_.differs = true;
    }
    open_.emplace_back(entries().back().path, std::move(names));
  }

  // Returns the version that it replaces.
  std::unique_ptr<IndexEntry> replace_with(IndexEntry entry) {
    std::unique_ptr<IndexEntry> earlier;
    if (old_version_of(entry) != nullptr) {
      earlier = std::make_unique<IndexEntry>(std::move(old_.front()));
      std::string().swap(earlier->path);
      // If it stays, it must not pass for the file that is there now.
      earlier->changed_nanoseconds = 0;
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
  std::optional<std::size_t> original_of(const IndexEntry& entry, const struct stat& status,
                                         bool is_as_it_was) {
    const std::string handle = handle_of(tree_.open(entry.path, O_PATH));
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

  void take_file(IndexEntry entry, const struct stat& status) {
    drop_directory_in_place_of(entry);
    const bool is_linked = status.st_nlink > 1;
    const std::size_t number = entries().size();
    bool stays = is_unchanged(entry, status);
    if (const auto original = is_linked ? original_of(entry, status, stays) : std::nullopt) {
      stays = stays && old_.front().link == entries()[*original].link;
      if (!stays) {
        revision_.links.push_back({number, replace_with(std::move(entry)), *original});
      }
    } else {
      // A file keeps its number as a link, unless another has taken that.
      stays = stays &&
              (old_.front().link == 0 ? !is_linked : links_kept_.insert(old_.front().link).second);
      if (!stays) {
        entry.link = is_linked ? ++last_link_ : 0;
        take_changed(std::move(entry), status);
      }
    }
    if (stays) {
      keep_one();
      ++revision_.files_unchanged;
    }
    ++revision_.files;
  }

  void take_changed(IndexEntry entry, const struct stat& status) {
    if (S_ISLNK(entry.mode)) {
      tree_.complete_symlink(entry);
      replace_with(std::move(entry));
      revision_.differs = true;
      return;
    }
    std::uint64_t bytes = entry.size;
    if (bytes > mebibyte && std::cmp_less(status.st_blocks * S_BLKSIZE, bytes)) {
      bytes = 0;
      for (const Range& range : data_in(tree_.open(entry.path, O_RDONLY), entry.size)) {
        bytes += range.length;
      }
    }
    take_recorded_extents(entry);
    for (const Extent& extent : entry.extents) {
      bytes -= std::min(bytes, extent.length);
    }
    revision_.bytes_to_read += bytes;
    const std::size_t number = entries().size();
    revision_.to_read.push_back({number, replace_with(std::move(entry))});
  }

  void take_recorded_extents(IndexEntry& entry) {
    std::vector<Extent> found;
    for (; !recorded_.empty() && !comes_before(entry.path, recorded_.front().path);
         recorded_.pop_front()) {
      if (const IndexEntry& file = recorded_.front();
          file.path == entry.path && file.has_status_of(entry) &&
          file.may_have_inode(revision_.index.origin_of(entry))) {
        found.insert(found.end(), file.extents.begin(), file.extents.end());
      }
    }
    std::ranges::sort(found, {}, &Extent::offset);
    for (const Extent& extent : found) {
      if (entry.extents.empty() || entry.extents.back().end() <= extent.offset) {
        entry.extents.push_back(extent);
      }
    }
  }

  Tree& tree_;
  const ScanRules& rules_;
  const Archiving& archiving_ = rules_.archiving;
  FileFailures& failures_ = tree_.failures();
  const Caller& caller_ = tree_.caller();
  Excludes excludes_;
  struct stat archive_;
  std::deque<IndexEntry> old_;
  std::deque<IndexEntry> recorded_;
  Revision revision_;
  std::vector<bool> pack_is_lost_;
  // The directories on the way, each with the names still to visit, last first.
  std::vector<std::pair<std::string, std::vector<std::string>>> open_;
  // The latest directory that is another than the index had there.
  std::optional<std::string> swapped_;
  // Of files with several names, by the hash of the handle or, without one, by the ctime.
  std::map<std::tuple<dev_t, ino_t, std::uint64_t>, std::size_t> first_names_;
  std::set<std::uint32_t> links_kept_;
  std::uint32_t last_link_ = 0;
};

}  // namespace

Revision scan(Tree& tree, Index last, std::deque<IndexEntry> recorded, const ScanRules& rules) {
  return Scan(tree, std::move(last), std::move(recorded), rules).run();
}

void require_disks_of(const Index& replaced, Tree& tree) {
  for (std::size_t at = 0; at < replaced.entries.size(); ++at) {
    const std::string& path = replaced.entries[at].path;
    if (holds_a_disk(replaced.entries, at) && !has_a_disk_at(path, tree)) {
      const std::string harm =
          path.empty() ? "replace the archive of a mounted disk, and the source is none"
                       : "drop the files of the disk that was mounted at " + tree.name_of(path);
      throw Error(
          Failure::usage, {"{} would {}", Setting{"force"}, harm},
          {"mount it, or if its files are not wanted, add {}", Setting{"drop-missing-disks"}});
    }
  }
}

}  // namespace counterchain
