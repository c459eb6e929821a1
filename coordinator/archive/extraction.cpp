#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/base/bulk_writer.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/metadata.hpp"
#include "coordinator/archive/staging.hpp"
#include "coordinator/archive/unpacking.hpp"
#include "coordinator/io/naming.hpp"

namespace counterchain {

namespace {

enum class Wish : std::uint8_t {
  none,
  // A directory on the way to a member. If it is there, it is left as it is.
  passed,
  wanted,
};

std::vector<Wish> wishes_for(const std::vector<std::string>& members, const Index& index) {
  std::vector<Wish> wishes;
  for (const bool is_wanted : index.within(members)) {
    wishes.push_back(is_wanted ? Wish::wanted : Wish::none);
  }
  for (const std::string& member : members) {
    for (std::string_view path = index.entries[index.find(member)].path; !path.empty();) {
      path = split_last_name(path).first;
      if (const std::optional<std::size_t> above = index.number_of(path)) {
        wishes[*above] = std::max(wishes[*above], Wish::passed);
      }
    }
  }
  return wishes;
}

class Extraction {
 public:
  Extraction(OpenArchive& archive, const fs::path& directory, const Extracting& extracting,
             bool is_trusted, const ArchiveContext& context)
      : archive_(archive),
        directory_(directory),
        extracting_(extracting),
        context_(context),
        metadata_(is_trusted, failures_) {}

  ArchiveOutcome run(const std::vector<ProtectedFile>& protected_files) {
    choose(protected_files);
    give_up_twins();
    staging_.emplace(real_path_of(directory_), caller_.cleanups);
    destination_ = {staging_->path(), [this] { prepare_for_workers(); }};
    ArchiveOutcome outcome = unpack(archive_.store, chosen_, destination_, context_);
    staging_->shut_workers_out();
    for (const Damage& damage : outcome.damage) {
      damaged_.insert(damage.path);
    }
    for_each_chosen([&](std::size_t place) { complete(place); });
    for_each_chosen([&](std::size_t place) { put_in_place(place); });
    staging_.reset();
    for (std::size_t place = chosen_.size(); place-- != 0;) {
      failures_.attempt(chosen_[place].path, [&] { finish_directory(place); });
    }
    unmaking_.cancel();
    sync_names();
    failures_.warn_of_shortfalls();
    outcome.files = files_;
    outcome.failures = failures_.causes();
    return outcome;
  }

 private:
  File open_directory(std::string_view path) { return target_.open(path, O_RDONLY | O_DIRECTORY); }

  void choose(const std::vector<ProtectedFile>& protected_files) {
    const Index& index = archive_.index;
    // Nothing can be in the way in a directory that is still to be made.
    std::size_t fresh_until = is_new_ ? index.entries.size() : 0;
    for (std::size_t at = 0; at < index.entries.size(); ++at) {
      if (wishes_[at] == Wish::none) {
        continue;
      }
      if (at >= fresh_until) {
        const IndexEntry& entry = index.entries[at];
        std::optional<struct stat> there;
        if (!failures_.attempt(entry.path, [&] { there = target_.status_of(entry.path); }) ||
            (there && !take_place_of(*there, entry, protected_files))) {
          at = index.end_of(at) - 1;
          continue;
        }
        fresh_until = there && S_ISDIR(there->st_mode) ? 0 : index.end_of(at);
      }
      chosen_.add(at);
    }
  }

  // For the entry that is chosen next. Returns false if what is there must stay.
  bool take_place_of(const struct stat& there, const IndexEntry& entry,
                     const std::vector<ProtectedFile>& protected_files) {
    const bool merges = S_ISDIR(there.st_mode) && S_ISDIR(entry.mode);
    if (!extracting_.force && !merges) {
      throw already_exists(target_.name_of(entry.path));
    }
    for (const ProtectedFile& file : protected_files) {
      if (same_file(file.status, there) && file.may_be(target_.open(entry.path, O_PATH))) {
        failures_.add(entry.path,
                      {"{} is {}, and is left as it is", target_.name_of(entry.path), file.role});
        return false;
      }
    }
    taken_.insert(chosen_.size());
    if (merges) {
      keep_directory(entry, there);
    }
    return true;
  }

  // An earlier run may have made it read-only, so --force lets its owner in until the end.
  void keep_directory(const IndexEntry& entry, const struct stat& status) {
    KeptDirectory& kept = kept_[chosen_.size()];
    kept.before = status;
    if (extracting_.force && (status.st_mode & S_IRWXU) != S_IRWXU &&
        set_mode(entry, status.st_mode | S_IRWXU)) {
      kept.locking =
          Cleanup(nullptr, [this, &entry, mode = status.st_mode] { set_mode(entry, mode); });
    }
  }

  bool set_mode(const IndexEntry& entry, mode_t mode) noexcept {
    return or_nothing([&] {
      const auto [directory, name] = target_.place_of(entry.path);
      return fchmodat(directory, name.c_str(), mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0;
    });
  }

  std::string twin_of_another(std::string_view path) const {
    return fmt::format("cannot create {}: the file system takes its name for another member's",
                       target_.name_of(path));
  }

  // Twins of which neither is there yet show when the second is named.
  void give_up_twins() {
    std::map<std::string_view, std::vector<std::string>> by_directory;
    for (const std::size_t place : taken_) {
      if (const auto [directory, name] = split_last_name(chosen_[place].path); !name.empty()) {
        by_directory[directory].emplace_back(name);
      }
    }
    std::erase_if(by_directory, [](const auto& names) { return names.second.size() < 2; });
    for (const auto& [directory, names] : by_directory) {
      caller_.pulse();
      for (const std::string& twin : twins_among(names, open_directory(directory))) {
        const std::string path = fs::path(directory) / twin;
        failures_.add(path, twin_of_another(path));
      }
    }
  }

  // But for those that are damaged or have failed, and all that lies in one that has.
  template <typename Step>
  void for_each_chosen(const Step& step) {
    std::size_t failed_until = 0;
    for (std::size_t place = 0; place < chosen_.size(); ++place) {
      const IndexEntry& entry = chosen_[place];
      const bool is_left_out =
          !extracting_.salvage && S_ISREG(entry.mode) && damaged_.contains(entry.path);
      if (chosen_.numbers[place] >= failed_until && !is_left_out &&
          (failures_.has(entry.path) || !failures_.attempt(entry.path, [&] { step(place); }))) {
        failed_until = archive_.index.end_of(chosen_.numbers[place]);
      }
    }
  }

  void require(bool done, const IndexEntry& entry) const {
    if (!done) {
      throw_system_error("cannot create " + target_.name_of(entry.path));
    }
  }

  Beneath::Place staged(std::size_t place) {
    return staging_->files().place_of(destination_.name_of(place));
  }

  File create_at_full_size(std::size_t place) {
    File file = staging_->files().open(destination_.name_of(place), O_WRONLY | O_CREAT, 0600);
    require(ftruncate(file.descriptor(), static_cast<off_t>(chosen_[place].size)) == 0,
            chosen_[place]);
    return file;
  }

  void prepare_for_workers() {
    if (is_new_) {
      context_.let_workers_pass(directory_);
    }
    staging_->admit_workers(context_.shared_group());
    for (std::size_t place = 0; place < chosen_.size(); ++place) {
      if (chosen_.has_data(place)) {
        caller_.pulse();
        // Only the workers' group gets this far, and it may not read.
        fchmod(create_at_full_size(place).descriptor(), 0622);
      }
    }
  }

  void complete(std::size_t place) {
    const IndexEntry& entry = chosen_[place];
    if (S_ISDIR(entry.mode)) {
      return;
    }
    const Beneath::Place own = staged(place);
    if (const std::size_t original = chosen_.originals[place]; original != place) {
      require(!failures_.has(chosen_[original].path) &&
                  linkat(own.directory, staged(original).name.c_str(), own.directory,
                         own.name.c_str(), 0) == 0,
              entry);
      return;
    }
    if (S_ISLNK(entry.mode)) {
      require(symlinkat(entry.more().target.c_str(), own.directory, own.name.c_str()) == 0, entry);
    } else if (entry.cells.empty() || entry.cells.back().end() < entry.size ||
               damaged_.contains(entry.path)) {
      File file = create_at_full_size(place);
      if (entry.size != 0) {
        file.sync();
      }
      file.close();
    }
    metadata_.restore(own, entry);
  }

  void put_in_place(std::size_t place) {
    const IndexEntry& entry = chosen_[place];
    const Beneath::Place to = target_.place_of(entry.path);
    if (S_ISDIR(entry.mode)) {
      make_directory_at(to, place);
      return;
    }
    const Beneath::Place from = staged(place);
    if (S_ISREG(entry.mode) && entry.size >= BulkWriter::step) {
      // If its mode forbids this, it only stays cached.
      File(openat(from.directory, from.name.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC), {})
          .leave_cache();
    }
    // A directory in the way goes only if it is empty.
    if (!taken_.contains(place) || unlinkat(to.directory, to.name.c_str(), AT_REMOVEDIR) == 0) {
      require(rename_without_replacing(from, to), entry);
    } else {
      rename_over(from, to, target_.name_of(entry.path), [&] {
        staging_->keep();
        return (staging_->path() / from.name).string();
      });
    }
    if (!context_.shared.empty()) {
      // On SMB a worker's host keeps the file open until a rename, and closing it sets the time.
      metadata_.restore_time(to, entry);
    }
    ++files_;
  }

  void make_directory_at(const Beneath::Place& to, std::size_t place) {
    const IndexEntry& entry = chosen_[place];
    if (kept_.contains(place)) {
      return;
    }
    if (taken_.contains(place)) {
      require(unlinkat(to.directory, to.name.c_str(), 0) == 0, entry);
    }
    if (entry.path.empty() || mkdirat(to.directory, to.name.c_str(), 0700) == 0) {
      made_.insert(place);
      return;
    }
    require(errno == EEXIST, entry);
    // Another run may have made it meanwhile.
    const auto [parent, name] = split_last_name(entry.path);
    if (std::ranges::count(names_in(open_directory(parent)), name) == 0) {
      throw Error(Failure::io, twin_of_another(entry.path));
    }
    target_.open(entry.path, O_PATH | O_DIRECTORY);
  }

  bool holds_only_members(const IndexEntry& directory) {
    return std::ranges::all_of(
        names_in(open_directory(directory.path)), [&](const std::string& name) {
          return archive_.index.number_of((fs::path(directory.path) / name).native()) ||
                 is_temporary_file_name(name) || name == "lost+found";
        });
  }

  void finish_directory(std::size_t place) {
    const IndexEntry& entry = chosen_[place];
    if (made_.contains(place)) {
      const File directory = target_.open(entry.path, O_PATH | O_DIRECTORY);
      metadata_.restore({directory.descriptor(), "."}, entry);
    } else if (const auto kept = kept_.extract(place);
               kept && wishes_[chosen_.numbers[place]] == Wish::wanted &&
               !failures_.has(entry.path) && holds_only_members(entry)) {
      const File directory = target_.open(entry.path, O_PATH | O_DIRECTORY);
      metadata_.restore_within_rights({directory.descriptor(), "."}, kept.mapped().before, entry);
      kept.mapped().locking.cancel();
    }
  }

  // If a sync of everything fails, that may be another user's write.
  void sync_names() {
    if (syncs_as_a_whole(*own_directory_) &&
        caller_.result_of([own = own_directory_] { return sync_file_system(*own); })) {
      return;
    }
    const bool with_files = !is_on_file_server(*own_directory_);
    for_each_chosen([&](std::size_t place) {
      if (const IndexEntry& entry = chosen_[place];
          S_ISDIR(entry.mode) || (S_ISREG(entry.mode) && with_files)) {
        sync_path(target_.place_of(entry.path), target_.name_of(entry.path));
      }
    });
    own_directory_->sync();
    sync_path(real_path_of(directory_).parent_path());
  }

  OpenArchive& archive_;
  const fs::path& directory_;
  const Extracting& extracting_;
  const ArchiveContext& context_;
  const Caller& caller_ = context_.caller;
  FileFailures failures_{caller_};
  std::vector<Wish> wishes_ = wishes_for(extracting_.members, archive_.index);
  bool is_new_ = make_directory(directory_);
  // It goes again only if it is still empty.
  Cleanup unmaking_ = is_new_ ? Cleanup::remove(caller_.cleanups, directory_) : Cleanup();
  Beneath target_{directory_.string()};
  std::shared_ptr<File> own_directory_ = std::make_shared<File>(open_directory(""));
  Choice chosen_{archive_.index};
  std::set<std::string> damaged_;
  struct KeptDirectory {
    struct stat before{};
    Cleanup locking;
  };
  // By place: those whose names were taken, the directories among them, and the new directories.
  std::set<std::size_t> taken_;
  std::map<std::size_t, KeptDirectory> kept_;
  std::set<std::size_t> made_;
  std::optional<Staging> staging_;
  Destination destination_;
  MetadataWriter metadata_;
  std::uint64_t files_ = 0;
};

}  // namespace

ArchiveOutcome extract_archive(const fs::path& archive, const fs::path& directory,
                               const Extracting& extracting, const Access& access,
                               std::vector<ProtectedFile> protected_files,
                               const ArchiveContext& context) {
  context.require_shared(archive);
  context.require_shared(directory);
  OpenArchive opened(archive, extracting.snapshot, access, context.caller);
  require_outside(directory, archive);
  if (is_there(directory) && !fs::is_directory(directory)) {
    throw Error(Failure::usage, directory.string() + " is not a directory");
  }
  protected_files.push_back(protect(File::open(archive, O_PATH), "the archive"));
  const bool is_trusted = opened.store.is_trusted(opened.index.id);
  return Extraction(opened, directory, extracting, is_trusted, context).run(protected_files);
}

}  // namespace counterchain
