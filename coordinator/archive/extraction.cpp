#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "common/base/naming.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/assembly.hpp"
#include "coordinator/archive/placing.hpp"
#include "coordinator/archive/survey.hpp"
#include "coordinator/archive/unpacking.hpp"

namespace counterchain {

namespace {

// The same when a command is repeated, on any host and for any snapshot of the same source, and
// another for each that could run beside it.
std::string staging_name_for(const std::vector<Range>& members, const Index& index) {
  std::string facts = fmt::format("{} {}", geteuid(), index.lineage.text());
  for (const Range& range : members) {
    for (std::size_t at = range.offset; at < range.end(); at = index.end_of(at)) {
      facts.append(1, '\0').append(index.entries[at].path);
    }
  }
  for (;; facts.push_back('\0')) {
    std::string name = temporary_file_name(to_hex(sha256({bytes_of(facts)})).substr(0, 24));
    // The source may itself have been the target of a run that was cut off.
    if (std::ranges::none_of(index.entries,
                             [&](const IndexEntry& entry) { return entry.path.ends_with(name); })) {
      return name;
    }
  }
}

class Extraction {
 public:
  Extraction(OpenArchive& archive, const fs::path& directory, bool salvages, SurveyRules rules,
             const ArchiveContext& context)
      : archive_(archive),
        directory_(directory),
        salvages_(salvages),
        rules_(std::move(rules)),
        context_(context) {}

  ArchiveOutcome run() {
    try {
      restore();
    } catch (...) {
      give_up();
      throw;
    }
    Choice& choice = *choice_;
    choice.note_what_trust_withholds();
    failures_.warn_of_shortfalls();
    outcome_.snapshot = index_.id.text();
    const auto is_file = [](const IndexEntry& entry, const Choice::Item& /*item*/) {
      return !S_ISDIR(entry.mode);
    };
    outcome_.files = choice.staged(is_file).size();
    outcome_.failures = failures_.causes();
    return std::move(outcome_);
  }

 private:
  void restore() {
    make_plan();
    Choice& choice = *choice_;
    staging_.begin(plan_, goes_on_);
    has_progress_ = goes_on_;
    if (!is_new_) {
      staging_.remove_abandoned_ones(index_);
    }
    failures_.add_shortfall_examples(recorded_.shortfalls);
    make_hidden_directories(choice);
    volumes_ = std::make_shared<Volumes>(open_volumes(choice));
    if (!recorded_.is_naming) {
      assemble(choice);
    }
    if (has_failures()) {
      staging_.void_plan(plan_);
    }
    put_in_place(choice);
  }

  Digest identity() const {
    return sha256({bytes_of(
        fmt::format("{} {} {} {}", index_.id.text(), rules_.force, salvages_, is_trusted_))});
  }

  // Once names are given, a later run could not tell which files are missing.
  bool has_failures() const { return !outcome_.damage.empty() || !failures_.causes().empty(); }

  // A prune may move the snapshot's cells, which no longer matters once all files are whole.
  Digest seal(bool is_naming) const {
    Digest all = sha256({plan_.identity, plan_.roles});
    for (const StoredPack& pack : is_naming ? std::span<const StoredPack>() : index_.packs) {
      all = sha256({all, pack.mac});
    }
    return all;
  }

  void record(const RestoreProgress& progress, const Digest& with) {
    staging_.require_held();
    write_progress(progress, staging_.path(), with);
  }

  void make_plan() {
    const std::optional<RestorePlan>& earlier = staging_.earlier_plan();
    if (is_new_ && admits_workers_) {
      context_.let_workers_pass(directory_);
    }
    // Its user may have closed it since, or given it away.
    const struct stat target = courier_.files().open("", O_PATH).fresh_status();
    const std::uint64_t rights = std::uint64_t{target.st_uid} << 32 | target.st_mode;
    plan_ = {.identity = identity(),
             .new_target = is_new_ || (earlier && earlier->new_target == rights) ? rights : 0};
    if (earlier && earlier->identity == plan_.identity) {
      plan_.roles = earlier->roles;
      recorded_ = read_progress(staging_.path(), seal(true));
      if (!recorded_.is_naming) {
        recorded_ = read_progress(staging_.path(), seal(false));
      }
      // What has come into a directory that is new since then may have to be replaced.
      choose(recorded_.is_naming || !rules_.force ? &earlier->kept : nullptr);
      goes_on_ = plan_.roles == earlier->roles &&
                 (!recorded_.is_naming ||
                  are_all_as_they_were_left(*choice_, staging_.planned_nanoseconds()));
    }
    if (!goes_on_) {
      recorded_ = {};
      choose(nullptr);
    }
    if (earlier) {
      caller_.tell(Notice::info, goes_on_ ? "going on from a run that was cut off"
                                          : "starting afresh, since the snapshot, a setting or the "
                                            "target is not as it was for the run that was cut off");
    }
  }

  void choose(const std::set<std::string>* kept_before) {
    rules_.is_empty = is_new_;
    rules_.kept_before = kept_before;
    rules_.names_were_given = recorded_.is_naming;
    choice_.reset();
    choice_ = std::make_unique<Choice>(index_, staging_, is_trusted_, courier_, failures_);
    Choice& choice = *choice_;
    survey(choice, rules_);
    Bytes roles;
    for (std::uint32_t number = 0; number < choice.items.size(); ++number) {
      roles.push_back(static_cast<std::uint8_t>(choice.items[number].role));
      roles.push_back(choice.has_data(number) ? 1 : 0);
    }
    plan_.roles = sha256({roles});
    plan_.kept.clear();
    for (const auto& [path, kept] : choice.kept) {
      plan_.kept.insert(path);
    }
  }

  void make_hidden_directories(Choice& choice) {
    std::vector<std::string> holders;
    for (const auto& [path, kept] : choice.kept) {
      if (kept.has_units && !path.empty()) {
        holders.push_back(path);
      }
    }
    courier_.for_each_here(
        numbers_below(holders.size()),
        [&](std::uint32_t at, Beneath& files, Sighting& /*found*/) {
          staging_.make_in(holders[at], files);
        },
        [&](std::uint32_t at, const Sighting& found) {
          if (!found.problem) {
            return;
          }
          choice.kept.at(holders[at]).has_units = false;
          for (const std::uint32_t child : choice.children_of(holders[at])) {
            if (choice.items[child].role == Choice::Role::staged && !recorded_.is_naming) {
              failures_.add(
                  choice[child].path,
                  found.problem->at(courier_.files().name_of(choice[child].path)).cause_phrase());
              choice.drop(child);
            }
          }
        });
  }

  Volumes open_volumes(const Choice& choice) {
    Volumes volumes;
    std::set<std::size_t> seen;
    for (const auto& [path, kept] : choice.kept) {
      if ((kept.has_units || path.empty()) && seen.insert(kept.volume).second) {
        if (File hidden = courier_.files().open(choice.staging_in(path), O_RDONLY | O_DIRECTORY);
            syncs_as_a_whole(hidden)) {
          volumes.push_back(std::move(hidden));
        }
      }
    }
    return volumes;
  }

  void assemble(Choice& choice) {
    write_data(choice);
    std::set<std::string_view> damaged;
    for (const Damage& damage : outcome_.damage) {
      if (damaged.insert(damage.path).second && !salvages_) {
        choice.drop(choice.number_of(damage.path).value());
      }
    }
    complete_files(choice, damaged);
    remove_the_dropped(choice);
    if (!has_failures()) {
      record({.is_naming = true, .shortfalls = failures_.shortfall_examples()}, seal(true));
    }
  }

  void write_data(Choice& choice) {
    std::vector<CellUse> uses = uses_of(choice);
    RestoreProgress progress;
    if (goes_on_) {
      // Only work that both the record and the files in the hidden directories confirm is kept.
      progress = take_stock(choice, uses, recorded_);
      // The old record may vouch for a file that is about to be written anew.
      record(progress, seal(false));
      sync_path(progress_in(staging_.path()));
      sync_path(staging_.path());
      // That run may have let them in.
      shut_workers_out(choice);
    }
    make_directories(choice);
    // Files that are finished have their own modes, which may give the workers' group too much.
    const auto is_finished = [](const IndexEntry& entry, const Choice::Item& item) {
      return item.is_ready && !S_ISDIR(entry.mode);
    };
    const bool are_admitted = admits_workers_ && choice.staged(is_finished).empty();
    if (are_admitted) {
      admit_workers(choice, context_.shared_group());
    }
    Checkpoints checkpoints(
        [this, with = seal(false)](const RestoreProgress& stored) { record(stored, with); },
        std::move(progress), open_volumes(choice));
    const auto note_progress = [&, checked_at = wall_seconds()]() mutable {
      has_progress_ = true;
      if (wall_seconds() > checked_at + 1) {
        staging_.require_held();
        checked_at = wall_seconds();
      }
    };
    outcome_ = unpack(archive_.store, choice, uses, {target_, checkpoints, volumes_, note_progress},
                      context_);
    if (are_admitted) {
      shut_workers_out(choice);
    }
  }

  // Or else they would get names with their directories.
  static void remove_the_dropped(Choice& choice) {
    std::vector<std::string> paths;
    for (std::uint32_t number = 0; number < choice.items.size(); ++number) {
      const Choice::Item& item = choice.items[number];
      if (item.role != Choice::Role::staged || !item.is_dropped) {
        continue;
      }
      if (item.unit != number) {
        paths.push_back(choice.staged_path(number));
        paths.push_back(choice.data_path(number, item.way));
      }
      number = static_cast<std::uint32_t>(choice.index.end_of(number) - 1);
    }
    choice.remove(paths);
  }

  void put_in_place(Choice& choice) {
    staging_.require_held();
    has_progress_ = true;
    const bool has_left_none = name_units(choice);
    finish_new_directories(choice);
    if (has_failures()) {
      staging_.void_plan(plan_);
    }
    if (has_left_none) {
      staging_.remove_inner_ones();
    }
    finish_kept_directories(choice);
    const bool is_own = is_new_ || (plan_.new_target != 0 && target_holds_only_members(choice));
    finish_target(choice, is_own, [&] {
      if (has_left_none) {
        staging_.remove_own();
      }
      has_ended_ = true;
      unmaking_.cancel();
    });
    const bool is_synced = caller_.result_of([volumes = volumes_] { return sync_all(*volumes); });
    if (!is_synced) {
      sync_each(choice);
    }
    if (!is_synced || !syncs_as_a_whole(File::open(target_, O_PATH))) {
      sync_path(target_);
      sync_path(target_.parent_path());
    }
  }

  void give_up() noexcept {
    try {
      if (has_ended_) {
        return;
      }
      staging_.require_held();
      if (has_progress_) {
        caller_.tell(Notice::info,
                     "an unfinished restore waits in " + courier_.files().name_of(staging_.name()));
      } else {
        staging_.remove_inner_ones();
        staging_.remove_own();
      }
    } catch (const std::exception&) {
      // The first failure is the one to report.
      return;
    }
  }

  OpenArchive& archive_;
  const Index& index_ = archive_.index;
  const fs::path& directory_;
  bool salvages_;
  SurveyRules rules_;
  const ArchiveContext& context_;
  const Caller& caller_ = context_.caller;
  bool is_trusted_ = archive_.store.is_trusted(index_.id);
  FileFailures failures_{caller_};
  bool admits_workers_ = !context_.shared.empty() && !context_.workers_are_own;
  // It is never more open than the stored one.
  bool is_new_ = make_directory(directory_, index_.number_of("")
                                                ? (index_.entries[0].mode& ACCESSPERMS) | S_IRWXU
                                                : ACCESSPERMS);
  // It goes again only if it is still empty.
  Cleanup unmaking_ = is_new_ ? Cleanup::remove(caller_.cleanups, directory_) : Cleanup();
  fs::path target_ = real_path_of(directory_);
  Courier courier_{target_, directory_, caller_, &context_};
  Staging staging_{target_, staging_name_for(rules_.members, index_), courier_, caller_};
  RestorePlan plan_;
  RestoreProgress recorded_;
  bool goes_on_ = false;
  // Its own, or an earlier run's.
  bool has_progress_ = staging_.earlier_plan().has_value();
  bool has_ended_ = false;
  std::unique_ptr<Choice> choice_;
  std::shared_ptr<const Volumes> volumes_;
  ArchiveOutcome outcome_;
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
  SurveyRules rules{opened.index.ranges_of(extracting.members), extracting.force,
                    std::move(protected_files)};
  return Extraction(opened, directory, extracting.salvage, std::move(rules), context).run();
}

}  // namespace counterchain
