#include "coordinator/archive/survey.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/file_status.hpp"
#include "coordinator/archive/excludes.hpp"
#include "coordinator/archive/hard_links.hpp"
#include "coordinator/archive/layout.hpp"
#include "coordinator/archive/packs.hpp"

namespace counterchain {
namespace {

// The tree and the last index are gone through together, in the same order.
class Survey {
 public:
  Survey(Tree& tree, Index last, std::deque<IndexEntry> recorded, const SurveyRules& rules,
         FileFailures& failures, const Caller& caller)
      : tree_(tree),
        rules_(rules),
        failures_(failures),
        caller_(caller),
        excludes_(rules.excludes, tree.directory()),
        hard_links_(tree, caller),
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
      if (rules_.count_files) {
        rules_.count_files(revision_.files);
      }
      caller_.pulse();
    }
    if ((rules_.drops_missing || rules_.replaces_archive) && revision_.files == 0) {
      throw Error(Failure::usage,
                  fmt::format("{} is empty of files, so {} would leave an empty archive",
                              tree_.name_of(""), rules_.drops_missing ? "--delete" : "--force"),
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
                  "archive the subdirectories one by one, or use --exclude");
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
    return !(rules_.drops_missing && rules_.drops_missing_disks) && holds_a_disk(old_, 0);
  }

  Error missing_disk(std::string_view path) const {
    return {Failure::io, fmt::format("the disk at {} is not mounted or is empty, so its files are "
                                     "kept; if they are gone for good, add --drop-missing-disks",
                                     tree_.name_of(path))};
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
    const auto close_innermost = [&] {
      if (doomed.back() + 1 == entries().size()) {
        entries().pop_back();
        revision_.differs = true;
      }
      doomed.pop_back();
    };
    do {
      if (old_.front().path.empty()) {
        keep_one();
      } else if (!rules_.drops_missing ||
                 excludes_.match(old_.front().path, [&] { return S_ISDIR(old_.front().mode); })) {
        keep_all_within(std::string(old_.front().path));
      } else if (old_is_on_a_disk()) {
        failures_.add(old_.front().path, missing_disk(old_.front().path).what());
        keep_all_within(std::string(old_.front().path));
      } else {
        doomed.push_back(entries().size());
        keep_one();
      }
      while (!doomed.empty() && !old_is_within(entries()[doomed.back()].path)) {
        close_innermost();
      }
    } while (!doomed.empty());
  }

  void visit(const std::string& path) {
    while (!old_.empty() && comes_before(old_.front().path, path)) {
      leave();
    }
    try {
      if (is_excluded(path)) {
        return;
      }
      if (path.size() > max_path_size) {
        throw Error(Failure::io, fmt::format("{} has a path of more than {} bytes",
                                             tree_.name_of(path), max_path_size));
      }
      if (const std::optional<struct stat> status = tree_.status_of(path)) {
        take(path, *status);
      }
    } catch (const Error& error) {
      failures_.add(path, error.what());
      keep_all_within(path);
    }
  }

  // Another directory may have its inode number, but not this run's lock.
  bool is_the_archive(const std::string& path, const struct stat& status) {
    if (!S_ISDIR(status.st_mode) || !same_file(status, archive_)) {
      return false;
    }
    const std::string lock = (std::filesystem::path(path) / lock_name).string();
    return tree_.status_of(lock) &&
           have_same_bytes(File::open(rules_.archive / lock_name, O_RDONLY),
                           tree_.open(lock, O_RDONLY));
  }

  void take(const std::string& path, const struct stat& status) {
    IndexEntry entry{path};
    entry.take_status(status);
    if (!tree_.lone_name().empty()) {
      entry.extras = std::make_shared<Extras>(Extras{.inode = tree_.lone_inode()});
    }
    if (is_the_archive(path, status)) {
      caller_.tell(Notice::detail, "leaving out the archive itself, " + tree_.name_of(path));
    } else if (S_ISDIR(entry.mode)) {
      take_directory(std::move(entry), status);
    } else if (S_ISREG(entry.mode) || S_ISLNK(entry.mode)) {
      take_file(std::move(entry), status);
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
    if (lacks_disk && rules_.drops_missing) {
      throw missing_disk(entry.path);
    }
    if (lacks_disk || (is_unchanged(entry, status) && old->is_mount_point() == is_mounted)) {
      keep_one();
    } else {
      tree_.complete(entry, directory, is_mounted);
      note_if_swapped(entry);
      replace_with(std::move(entry));
      revision_.differs = true;
    }
    open_.emplace_back(entries().back().path, std::move(names));
  }

  // Renaming a directory leaves its files' times alone, and files made in one tick share theirs.
  void note_if_swapped(const IndexEntry& directory) {
    const IndexEntry* old = old_version_of(directory);
    if (old != nullptr && !old->may_have_inode(directory.inode()) && !was_swapped(directory)) {
      swapped_ = directory.path;
    }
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

  // Returns false if some of its contents must stay.
  bool drop_directory_in_place_of(const IndexEntry& entry) {
    const std::size_t count = entries().size();
    if (old_.size() > 1 && is_within(old_[1].path, entry.path)) {
      leave();
    }
    return entries().size() == count;
  }

  // The earlier entry that this is another name of. A link that the last run found is not read
  // again.
  std::optional<std::size_t> original_of(const IndexEntry& entry, const struct stat& status,
                                         bool is_as_it_was) {
    const auto candidate = hard_links_.first_like(entries().size(), entry.path, status);
    if (!candidate || candidate->entry >= entries().size()) {
      return std::nullopt;
    }
    const IndexEntry& first = entries()[candidate->entry];
    const bool is_link =
        first.has_status_of(entry) &&
        (candidate->is_certain || (is_as_it_was && old_.front().link == first.link) ||
         hard_links_.have_same_content(first.path, entry.path, entry.mode));
    return is_link ? std::optional(candidate->entry) : std::nullopt;
  }

  void take_file(IndexEntry entry, const struct stat& status) {
    if (!drop_directory_in_place_of(entry)) {
      throw Error(Failure::io, tree_.name_of(entry.path) +
                                   " was a directory, whose contents only --delete drops");
    }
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
  const SurveyRules& rules_;
  FileFailures& failures_;
  const Caller& caller_;
  Excludes excludes_;
  HardLinks hard_links_;
  struct stat archive_;
  std::deque<IndexEntry> old_;
  std::deque<IndexEntry> recorded_;
  Revision revision_;
  std::vector<bool> pack_is_lost_;
  // The directories on the way, each with the names still to visit, last first.
  std::vector<std::pair<std::string, std::vector<std::string>>> open_;
  // The latest directory that is another than the index had there.
  std::optional<std::string> swapped_;
  std::set<std::uint32_t> links_kept_;
  std::uint32_t last_link_ = 0;
};

}  // namespace

Revision survey(Tree& tree, Index last, std::deque<IndexEntry> recorded, const SurveyRules& rules,
                FileFailures& failures, const Caller& caller) {
  return Survey(tree, std::move(last), std::move(recorded), rules, failures, caller).run();
}

}  // namespace counterchain
