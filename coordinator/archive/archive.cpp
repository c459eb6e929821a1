#include "coordinator/archive/archive.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/file_status.hpp"
#include "coordinator/archive/compaction.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/job/naming.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

fs::path committed(const fs::path& archive) {
  require_committed(archive);
  return archive;
}

void check_places(const ArchiveRequest& request, const Workplace& workplace) {
  const fs::path& archive = request.rules.archive;
  workplace.require_shared(request.source);
  workplace.require_shared(archive);
  if (lies_within(request.source, archive)) {
    throw Error(Failure::usage, request.source.string() + " is the archive, or lies inside it");
  }
  if (is_there(archive) && !is_archive(archive)) {
    throw Error(
        Failure::usage, archive.string() + " already exists, and is not an archive",
        {"name a new or an empty directory; not even {} replaces other things", Setting{"force"}});
  }
}

// With --force, the keys given are to be the archive's only ones.
bool resumes_forced_run(Store& store, const Access& access) {
  if (!access.can_open() || !is_there(store.path() / pending_key_name)) {
    return false;
  }
  try {
    store.open_pending(access);
  } catch (const Error&) {
    return false;
  }
  const auto [lacking, has_others] = store.key().compare_slots(access.credentials);
  // One that has been rekeyed is an old archive's, whose inner keys others may know.
  return lacking.empty() && !has_others && store.key().generation == 1;
}

// Finds the keys, and returns the committed index that the run starts from, if there is one.
std::optional<Index> take_up(Store& store, const ArchiveRequest& request, const Access& access,
                             const Caller& caller) {
  const std::string name = store.path();
  const ArchiveState state = state_of(store.path());
  if (state == ArchiveState::empty || (request.force && !(request.update && access.can_open()))) {
    if (!resumes_forced_run(store, access)) {
      store.make_new(access.credentials);
    }
    return std::nullopt;
  }
  const bool is_finished = state == ArchiveState::committed;
  if (is_finished && !request.update && !store.is_concluding()) {
    throw Error(
        Failure::usage, name + " is already an archive",
        {"{} stores what has changed, and {} starts afresh", Setting{"update"}, Setting{"force"}});
  }
  if (!access.can_open()) {
    throw Error(Failure::usage,
                fmt::format("{} {} needs a secret key or a passphrase; a public key cannot open it",
                            is_finished ? "updating" : "going on with", name),
                "--force starts afresh, and keeps what is there until the new archive is whole");
  }
  std::optional<Index> last;
  if (is_finished) {
    last = store.open(access);
  } else {
    store.open_pending(access);
  }
  for (const std::string& key : store.key().compare_slots(access.credentials).first) {
    caller.tell(Notice::warning,
                fmt::format("{} keeps its keys, and the {} is not among them; `counterchain rekey` "
                            "changes them",
                            name, key));
  }
  return last;
}

// Those of the archive that --force replaces, if the keys open it.
std::set<std::string> disks_in(const fs::path& archive, const Access& access,
                               const Caller& caller) {
  std::set<std::string> disks;
  try {
    const Caller silent{.on_pulse = caller.on_pulse};
    const Index old = OpenArchive(archive, {access.credentials}, silent).index;
    for (std::size_t at = 0; at < old.entries.size(); ++at) {
      if (holds_a_disk(old.entries, at)) {
        disks.insert(old.entries[at].path);
      }
    }
  } catch (const Error& error) {
    caller.tell(Notice::detail, error.what());
  }
  return disks;
}

bool has_a_disk_at(const std::string& path, Tree& tree) {
  try {
    const File directory = tree.open(path, O_RDONLY | O_DIRECTORY);
    return is_mount_point(directory) && !names_in(directory).empty();
  } catch (const Error&) {
    return false;
  }
}

void require_disks(const std::set<std::string>& disks, Tree& tree) {
  for (const std::string& path : disks) {
    if (!has_a_disk_at(path, tree)) {
      throw Error(
          Failure::usage,
          path.empty()
              ? "--force would replace the archive of a mounted disk, and the source is none"
              : "--force would drop the files of the disk that was mounted at " +
                    tree.name_of(path),
          "mount it, or if its files are not wanted, add --drop-missing-disks");
    }
  }
}

// Those of an earlier run that this one has no use for. They may be what has filled the disk.
void remove_stale_packs(const Index& index, std::size_t committed_packs, const fs::path& archive) {
  const std::vector<bool> used = index.packs_in_use();
  for (std::size_t pack = committed_packs; pack < used.size(); ++pack) {
    if (!used[pack]) {
      remove_pack(archive, index.packs[pack].name);
    }
  }
}

}  // namespace

OpenArchive::OpenArchive(const fs::path& path, const Access& access, const Caller& caller,
                         Store::Use use)
    : store(committed(path), use, caller), index(store.open(access)) {}

ArchiveOutcome write_archive(const ArchiveRequest& request, const Access& access,
                             const Workplace& workplace) {
  const Caller& caller = workplace.caller;
  const fs::path& archive = request.rules.archive;
  Tree tree(request.source);
  check_places(request, workplace);
  // It goes again only if it is still empty.
  const Cleanup unmaking =
      make_directory(archive) ? Cleanup::remove(caller.cleanups, archive) : Cleanup();
  Store store(archive, Store::Use::writing, caller);
  std::optional<Index> last = take_up(store, request, access, caller);
  const bool has_bad_copy = last && !store.bad_copies().empty();
  const bool starts_afresh = !last;
  remove_temporary_files(archive);

  Index start = last ? std::move(*last) : Index();
  const std::size_t committed_packs = start.packs.size();
  std::deque<IndexEntry> recorded = Journal(store, caller).read_into(start);
  FileFailures failures(caller);
  SurveyRules rules = request.rules;
  rules.replaces_archive = starts_afresh && state_of(archive) == ArchiveState::committed;
  if (rules.replaces_archive && !rules.drops_missing_disks && access.can_open()) {
    require_disks(disks_in(archive, access, caller), tree);
  }
  Revision revision = survey(tree, std::move(start), std::move(recorded), rules, failures, caller);
  ArchiveOutcome outcome;
  store.open_journal();
  if (!has_bad_copy && !store.is_concluding()) {
    store.require_sole_writer();
    remove_stale_packs(revision.index, committed_packs, archive);
  }
  if (make_directory(archive / packs_name)) {
    workplace.let_workers_pass(archive);
    workplace.let_workers_pass(archive / packs_name);
  }
  if (!revision.to_read.empty()) {
    make_directory(archive / journal_name);
    outcome.stats = pack_changes(tree, revision, store, request.format, failures, workplace);
  }
  tree.shortfalls().warn(caller);
  if (rules.replaces_archive && !failures.causes().empty()) {
    throw Error(
        Failure::io,
        fmt::format("{} stays as it was, since it may hold the only copy of what could not be read",
                    archive.string()),
        "mend or --exclude what is named, and run this again");
  }
  revision.settle(failures);
  if (compact(revision.index, store, caller) || revision.differs || starts_afresh || has_bad_copy) {
    store.commit(revision.index);
  }
  if (starts_afresh) {
    sync_path(real_path_of(archive).parent_path());
  }
  store.clear_up(revision.index);
  outcome.files = revision.files;
  outcome.files_unchanged = revision.files_unchanged;
  outcome.packs = revision.index.packs.size();
  outcome.failures = failures.causes();
  return outcome;
}

ArchiveOutcome verify_archive(const fs::path& archive, const Access& access,
                              const Workplace& workplace) {
  workplace.require_shared(archive);
  const auto [store, index] = OpenArchive(archive, access, workplace.caller);
  const std::vector<BadCopy> bad_copies = store.bad_copies();
  ArchiveOutcome outcome{verify_packs(store, index, workplace)};
  outcome.files = std::ranges::count_if(
      index.entries, [](const IndexEntry& entry) { return !S_ISDIR(entry.mode); });
  outcome.packs = index.packs.size();
  for (const auto& [problem, is_behind] : bad_copies) {
    if (is_behind && is_there(archive / journal_name)) {
      workplace.caller.tell(Notice::warning, problem + ", since a run has not ended");
    } else {
      outcome.damage.push_back({.cause = Damage::Cause::copy, .detail = problem});
    }
  }
  return outcome;
}

}  // namespace counterchain
