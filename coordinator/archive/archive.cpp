#include "coordinator/archive/archive.hpp"

#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/packing.hpp"

namespace counterchain {

ArchiveOutcome write_archive(const fs::path& source, const fs::path& archive,
                             const Archiving& archiving, const Access& access,
                             const ArchiveContext& context) {
  const Caller& caller = context.caller;
  Tree tree(source, caller);
  context.require_shared(source);
  context.require_shared(archive);
  require_outside(source, archive);
  if (is_there(archive) && !is_archive(archive)) {
    throw Error(
        Failure::usage, archive.string() + " already exists, and is not an archive",
        {"name a new or an empty directory; not even {} replaces other things", Setting{"force"}});
  }
  // It goes again only if it is still empty.
  const Cleanup unmaking =
      make_directory(archive) ? Cleanup::remove(caller.cleanups, archive) : Cleanup();
  Store store(archive, Store::Use::writing, caller);
  std::optional<Index> last = store.take_up(archiving, access);
  const bool replaces = !last && state_of(archive) == ArchiveState::committed;
  if (replaces && !archiving.drop_missing_disks && access.can_open()) {
    const Caller silent{.on_pulse = caller.on_pulse};
    const auto old_index = [&] { return OpenArchive(archive, {access.credentials}, silent).index; };
    require_disks_of(or_nothing(old_index, caller), tree);
  }
  Index start = std::move(last).value_or(Index());
  std::deque<IndexEntry> recorded = Journal(store, caller).read_into(start);
  Revision revision = scan(tree, std::move(start), std::move(recorded),
                           {archive, archiving, replaces, context.count_files});
  store.open_journal(revision.index);
  if (make_directory(archive / packs_name)) {
    context.let_workers_pass(archive);
    context.let_workers_pass(archive / packs_name);
  }
  ArchiveOutcome outcome;
  if (!revision.to_read.empty()) {
    make_directory(archive / journal_name);
    outcome.stats = pack_changes(tree, revision, store, archiving.sealing, context);
  }
  tree.failures().warn_of_shortfalls();
  if (replaces && !tree.failures().causes().empty()) {
    throw Error(Failure::io,
                archive.string() +
                    " stays as it was, since it may hold the only copy of what could not be read",
                {"mend or {} what is named, and run this again", Setting{"exclude"}});
  }
  revision.settle(tree.failures());
  store.conclude(revision.index, compact(revision.index, store, context) || revision.differs);
  outcome.files = revision.files;
  outcome.files_unchanged = revision.files_unchanged;
  outcome.packs = revision.index.packs.size();
  outcome.failures = tree.failures().causes();
  return outcome;
}

ArchiveOutcome verify_archive(const fs::path& archive, const Access& access,
                              const ArchiveContext& context) {
  context.require_shared(archive);
  const auto [store, index] = OpenArchive(archive, access, context.caller);
  const std::vector<BadCopy> bad_copies = store.bad_copies();
  Choice all{index};
  std::uint64_t files = 0;
  for (const IndexEntry& entry : index.entries) {
    all.add(all.size());
    files += S_ISDIR(entry.mode) ? 0 : 1;
  }
  ArchiveOutcome outcome = unpack(store, all, nullptr, context);
  outcome.files = files;
  for (const auto& [problem, is_behind] : bad_copies) {
    if (is_behind) {
      context.caller.tell(Notice::warning, problem + ", since a run has not ended");
    } else {
      outcome.damage.push_back({.cause = Damage::Cause::copy, .detail = problem});
    }
  }
  return outcome;
}

}  // namespace counterchain
