#include "coordinator/archive/extraction.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "common/base/bulk_writer.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/metadata.hpp"
#include "coordinator/archive/staging.hpp"
#include "coordinator/archive/twins.hpp"
#include "coordinator/job/naming.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

enum class Wish : std::uint8_t {
  none,
  // A directory on the way to a member. If it is there, it is left as it is.
  passed,
  wanted,
};

std::vector<Wish> wishes_for(const std::vector<std::string>& members, const Index& index) {
  std::vector<Wish> wishes(index.entries.size(), members.empty() ? Wish::wanted : Wish::none);
  for (const std::string& member : members) {
    const std::size_t first = index.find(member);
    std::string_view path = index.entries[first].path;
    for (std::size_t at = first; at < wishes.size() && is_within(index.entries[at].path, path);) {
      wishes[at++] = Wish::wanted;
    }
    while (!path.empty()) {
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
  Extraction(const ExtractRequest& request, const OpenArchive& archive, const Workplace& workplace)
      : request_(request),
        archive_(archive),
        workplace_(workplace),
        caller_(workplace.caller),
        failures_(caller_),
        wishes_(wishes_for(request.members, archive.index)),
        is_new_(make_directory(request.directory)),
        unmaking_(is_new_ ? Cleanup::remove(caller_.cleanups, request.directory) : Cleanup()),
        target_(request.directory.string()),
        metadata_(request.is_trusted || archive.store.key().is_proven) {}

  Extraction(const Extraction&) = delete;
  Extraction& operator=(const Extraction&) = delete;

  ArchiveOutcome run() {
    choose();
    give_up_twins();
    originals_ = originals_among(chosen_, archive_.index);
    ArchiveOutcome outcome;
    {
      Staging staging(real_path_of(request_.directory), caller_.cleanups);
      Beneath staged(File::duplicate(staging.directory().descriptor(), staging.path()));
      destination_ = {staging.path(), [&] { prepare_for_workers(staging, staged); }};
      outcome = {unpack(archive_.store, archive_.index, chosen_, destination_, workplace_)};
      staging.shut_workers_out();
      for (const Damage& damage : outcome.damage) {
        damaged_.insert(damage.path);
      }
      for_each_chosen([&](std::size_t place) { complete(place, staged); });
      for_each_chosen([&](std::size_t place) { put_in_place(place, staging, staged); });
    }
    for (std::size_t place = chosen_.size(); place-- != 0;) {
      attempt(entry_at(place), [&] { finish_directory(place); });
    }
    unmaking_.cancel();
    sync_names();
    metadata_.shortfalls().warn(caller_);
    outcome.files = files_;
    outcome.packs = archive_.index.packs.size();
    outcome.failures = failures_.causes();
    return outcome;
  }

 private:
  const IndexEntry& entry_at(std::size_t place) const {
    return archive_.index.entries[chosen_[place]];
  }

  void choose() {
    const std::deque<IndexEntry>& entries = archive_.index.entries;
    std::vector<ProtectedFile> kept = request_.protected_files;
    kept.push_back(protect(File::open(request_.archive, O_PATH), "the archive"));
    // Nothing can be in the way in a directory that is still to be made.
    std::optional<std::string_view> fresh;
    if (is_new_) {
      fresh = "";
    }
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const IndexEntry& entry = entries[at];
      if (wishes_[at] == Wish::none || is_given_up(entry)) {
        continue;
      }
      if (!fresh || !is_within(entry.path, *fresh)) {
        std::optional<struct stat> there;
        attempt(entry, [&] { there = target_.status_of(entry.path); });
        if (is_given_up(entry) || (there && !may_take_place_of(*there, entry, kept))) {
          continue;
        }
        if (there) {
          taken_.insert(chosen_.size());
        }
        if (!there || !S_ISDIR(there->st_mode)) {
          fresh = entry.path;
        } else if (S_ISDIR(entry.mode)) {
          keep_directory(entry, *there);
        }
      }
      chosen_.push_back(at);
    }
    given_up_.reset();
  }

  bool may_take_place_of(const struct stat& there, const IndexEntry& entry,
                         const std::vector<ProtectedFile>& kept) {
    const bool merges = S_ISDIR(there.st_mode) && S_ISDIR(entry.mode);
    if (!request_.force && !merges) {
      throw already_exists(target_.name_of(entry.path));
    }
    const auto found = std::ranges::find_if(kept, [&](const ProtectedFile& file) {
      return same_file(file.status, there) && file.may_be(target_.open(entry.path, O_PATH));
    });
    if (found != kept.end()) {
      give_up(entry, fmt::format("{} is {}, and is left as it is", target_.name_of(entry.path),
                                 found->role));
    }
    return found == kept.end();
  }

  // An earlier run may have made it read-only, so --force lets its owner in until the end.
  void keep_directory(const IndexEntry& entry, const struct stat& status) {
    KeptDirectory& kept = kept_[chosen_.size()];
    kept.before = status;
    if (request_.force && (status.st_mode & S_IRWXU) != S_IRWXU &&
        set_mode(entry, status.st_mode | S_IRWXU)) {
      kept.locking =
          Cleanup(nullptr, [this, &entry, mode = status.st_mode] { set_mode(entry, mode); });
    }
  }

  bool set_mode(const IndexEntry& entry, mode_t mode) noexcept {
    try {
      const Beneath::Place place = target_.place_of(entry.path);
      return fchmodat(place.directory, place.name.c_str(), mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) ==
             0;
    } catch (const Error&) {
      return false;
    }
  }

  std::string twin_of_another(const IndexEntry& entry) const {
    return fmt::format("cannot create {}: the file system takes its name for another member's",
                       target_.name_of(entry.path));
  }

  // Twins of which neither is there yet show when the second is named.
  void give_up_twins() {
    std::map<std::string_view, std::vector<std::size_t>> by_directory;
    for (const std::size_t place : taken_) {
      if (const std::string& path = entry_at(place).path; !path.empty()) {
        by_directory[split_last_name(path).first].push_back(place);
      }
    }
    for (const auto& [directory, places] : by_directory) {
      if (places.size() < 2) {
        continue;
      }
      caller_.pulse();
      std::vector<std::string> names;
      for (const std::size_t place : places) {
        names.emplace_back(split_last_name(entry_at(place).path).second);
      }
      for (const std::size_t twin :
           twins_among(names, target_.open(directory, O_RDONLY | O_DIRECTORY))) {
        failures_.add(entry_at(places[twin]).path, twin_of_another(entry_at(places[twin])));
      }
    }
  }

  void give_up(const IndexEntry& entry, const std::string& cause) {
    failures_.add(entry.path, cause);
    given_up_ = entry.path;
  }

  bool is_given_up(const IndexEntry& entry) const {
    return given_up_ && is_within(entry.path, *given_up_);
  }

  template <typename Step>
  void attempt(const IndexEntry& entry, const Step& step) {
    caller_.pulse();
    try {
      step();
    } catch (const Error& error) {
      give_up(entry, error.what());
    }
  }

  template <typename Step>
  void for_each_chosen(const Step& step) {
    for (std::size_t place = 0; place < chosen_.size(); ++place) {
      const IndexEntry& entry = entry_at(place);
      const bool is_left_out =
          !request_.salvage && S_ISREG(entry.mode) && damaged_.contains(entry.path);
      if (!is_given_up(entry) && failures_.has(entry.path)) {
        given_up_ = entry.path;
      }
      if (!is_left_out && !is_given_up(entry)) {
        attempt(entry, [&] { step(place); });
      }
    }
    given_up_.reset();
  }

  void require(bool done, const IndexEntry& entry) const {
    if (!done) {
      throw_system_error("cannot create " + target_.name_of(entry.path));
    }
  }

  File create_at_full_size(std::size_t place, Beneath& staged) const {
    File file = staged.open(destination_.name_of(place), O_WRONLY | O_CREAT, 0600);
    require(ftruncate(file.descriptor(), static_cast<off_t>(entry_at(place).size)) == 0,
            entry_at(place));
    return file;
  }

  void prepare_for_workers(const Staging& staging, Beneath& staged) const {
    if (is_new_) {
      workplace_.let_workers_pass(request_.directory);
    }
    staging.admit_workers(workplace_.shared_group());
    for (std::size_t place = 0; place < chosen_.size(); ++place) {
      if (originals_[place] == place && !entry_at(place).extents.empty()) {
        caller_.pulse();
        // Only the workers' group gets this far, and it may not read.
        fchmod(create_at_full_size(place, staged).descriptor(), 0622);
      }
    }
  }

  void complete(std::size_t place, Beneath& staged) {
    const IndexEntry& entry = entry_at(place);
    if (S_ISDIR(entry.mode)) {
      return;
    }
    const Beneath::Place own = staged.place_of(destination_.name_of(place));
    if (originals_[place] != place) {
      require(!failures_.has(entry_at(originals_[place]).path) &&
                  linkat(own.directory, destination_.name_of(originals_[place]).c_str(),
                         own.directory, own.name.c_str(), 0) == 0,
              entry);
      return;
    }
    if (S_ISLNK(entry.mode)) {
      require(symlinkat(entry.extras->target.c_str(), own.directory, own.name.c_str()) == 0, entry);
    } else if (entry.extents.empty() || entry.extents.back().end() < entry.size ||
               damaged_.contains(entry.path)) {
      File file = create_at_full_size(place, staged);
      if (entry.size != 0) {
        file.sync();
      }
      file.close();
    }
    metadata_.restore(own, entry);
  }

  void put_in_place(std::size_t place, Staging& staging, Beneath& staged) {
    const IndexEntry& entry = entry_at(place);
    const Beneath::Place to = target_.place_of(entry.path);
    if (S_ISDIR(entry.mode)) {
      make_directory_at(to, place);
      return;
    }
    const Beneath::Place from = staged.place_of(destination_.name_of(place));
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
        if (rename_without_replacing(from, {to.directory, to.name + ".new"})) {
          return target_.name_of(entry.path + ".new");
        }
        staging.keep();
        return (staging.path() / from.name).string();
      });
    }
    if (!workplace_.shared.empty()) {
      // On SMB a worker's host keeps the file open until a rename, and closing it sets the time.
      metadata_.restore_time(to, entry);
    }
    ++files_;
  }

  void make_directory_at(const Beneath::Place& to, std::size_t place) {
    const IndexEntry& entry = entry_at(place);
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
    if (std::ranges::count(names_in(target_.open(parent, O_RDONLY | O_DIRECTORY)), name) == 0) {
      throw Error(Failure::io, twin_of_another(entry));
    }
    target_.open(entry.path, O_PATH | O_DIRECTORY);
  }

  bool holds_only_members(const IndexEntry& directory) {
    const auto is_member = [&](const std::string& name) {
      const std::string path = directory.path.empty() ? name : directory.path + '/' + name;
      return archive_.index.number_of(path) || is_temporary_file_name(name) || name == "lost+found";
    };
    return std::ranges::all_of(names_in(target_.open(directory.path, O_RDONLY | O_DIRECTORY)),
                               is_member);
  }

  void finish_directory(std::size_t place) {
    const IndexEntry& entry = entry_at(place);
    if (made_.contains(place)) {
      const File directory = target_.open(entry.path, O_PATH | O_DIRECTORY);
      metadata_.restore({directory.descriptor(), "."}, entry);
    } else if (const auto kept = kept_.extract(place);
               kept && wishes_[chosen_[place]] == Wish::wanted && !failures_.has(entry.path) &&
               holds_only_members(entry)) {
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
      if (const IndexEntry& entry = entry_at(place);
          S_ISDIR(entry.mode) || (S_ISREG(entry.mode) && with_files)) {
        sync_path(target_.place_of(entry.path), target_.name_of(entry.path));
      }
    });
    own_directory_->sync();
    sync_path(real_path_of(request_.directory).parent_path());
  }

  const ExtractRequest& request_;
  const OpenArchive& archive_;
  const Workplace& workplace_;
  const Caller& caller_;
  FileFailures failures_;
  std::vector<Wish> wishes_;
  bool is_new_;
  // It goes again only if it is still empty.
  Cleanup unmaking_;
  Beneath target_;
  std::shared_ptr<File> own_directory_ =
      std::make_shared<File>(target_.open("", O_RDONLY | O_DIRECTORY));
  std::vector<std::size_t> chosen_;
  std::vector<std::size_t> originals_;
  std::set<std::string> damaged_;
  // With all that lies in it.
  std::optional<std::string_view> given_up_;
  struct KeptDirectory {
    struct stat before{};
    Cleanup locking;
  };
  // By place: those whose names were taken, the directories among them, and the new directories.
  std::set<std::size_t> taken_;
  std::map<std::size_t, KeptDirectory> kept_;
  std::set<std::size_t> made_;
  Destination destination_;
  MetadataWriter metadata_;
  std::uint64_t files_ = 0;
};

}  // namespace

ArchiveOutcome extract_archive(const ExtractRequest& request, const Access& access,
                               const Workplace& workplace) {
  workplace.require_shared(request.archive);
  workplace.require_shared(request.directory);
  const OpenArchive archive(request.archive, access, workplace.caller);
  if (lies_within(request.directory, request.archive)) {
    throw Error(Failure::usage, request.directory.string() + " is the archive, or lies inside it");
  }
  if (is_there(request.directory) && !fs::is_directory(request.directory)) {
    throw Error(Failure::usage, request.directory.string() + " is not a directory");
  }
  return Extraction(request, archive, workplace).run();
}

}  // namespace counterchain
