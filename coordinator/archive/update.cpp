#include <algorithm>

#include "common/base/host.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/differences.hpp"
#include "coordinator/archive/host_key.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/packing.hpp"
#include "coordinator/archive/scan.hpp"
#include "coordinator/archive/upkeep.hpp"
#include "coordinator/io/naming.hpp"

namespace counterchain {
namespace {

std::string listed(const std::vector<KeySlot>& slots) {
  std::vector<std::string> names(slots.size());
  std::ranges::transform(slots, names.begin(), [](const KeySlot& slot) { return describe(slot); });
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

// One run of `archive`.
class Update {
 public:
  Update(Tree& tree, Store& store, const Archiving& archiving, const ArchiveContext& context)
      : tree_(tree), store_(store), archiving_(archiving), context_(context) {
    clock_gettime(CLOCK_REALTIME, &began_);
  }

  ArchiveOutcome run() {
    require_leave();
    const Credentials credentials = keys_to_seal_to();
    if (!store_.access().can_open()) {
      if (std::optional<Secret> own = load_host_key(!archiving_.dry_run, caller_)) {
        store_.use_host_key(std::move(*own));
      }
    }
    Revision revision = scan_source(starting_index());
    const RunKey key = archiving_.dry_run ? RunKey() : begin_writing(credentials);
    ArchiveOutcome outcome;
    if (!revision.to_read.empty()) {
      outcome = pack_changes(tree_, revision, store_, key, archiving_, context_);
    }
    failures_.warn_of_shortfalls();
    if (archiving_.dry_run) {
      outcome.stats.bytes = bytes_without_a_place(revision);
      // It stands for the pack that they would go to.
      revision.index.packs.emplace_back();
    }
    revision.settle(failures_);
    if (archiving_.dry_run) {
      outcome.differences = differences_of(revision.index);
    } else {
      commit(revision, key, outcome);
    }
    outcome.files = revision.files;
    outcome.files_unchanged = revision.files_unchanged;
    outcome.failures = failures_.causes();
    return outcome;
  }

 private:
  bool starts_afresh() const { return archiving_.force && !archiving_.update; }
  bool drops_missing() const { return archiving_.delete_missing || starts_afresh(); }

  void require_leave() const {
    const std::vector<RunId>& all = store_.snapshots().all;
    const std::vector<KeyFileName>& keys = store_.keys().files().all;
    const bool is_concluding = all.size() == 1 && !keys.empty() && keys.back().id == all[0] &&
                               is_there(archive_ / unfinished_name);
    if (state_ == ArchiveState::committed && !archiving_.update && !archiving_.force &&
        !is_concluding) {
      throw Error(Failure::usage, archive_.string() + " is already an archive",
                  {"{} adds a snapshot of what has changed", Setting{"update"}});
    }
    if (all.size() >= max_snapshots) {
      throw Error(Failure::usage,
                  fmt::format("an archive holds at most {} snapshots", max_snapshots),
                  {"{} drops some", Subcommand{"prune"}});
    }
  }

  // Only those given. What the archive has can make the run fail, and nothing else.
  Credentials keys_to_seal_to() {
    const Unlocker& unlocker = store_.keys().unlocker();
    // An archive that was never finished has nothing to lose, and the run then goes on from
    // nothing.
    resumes_ = state_ != ArchiveState::unfinished || !archiving_.force;
    const std::vector<KeySlot> slots = store_.keys().newest_slots();
    const std::vector<KeySlot> given = slots_for(store_.access().credentials);
    const bool are_same = slots.empty() || have_same_keys(slots, given);
    if (!resumes_) {
      const auto beside = [&] { return std::optional(unlocker.for_sealing_beside(slots)); };
      const std::optional<Credentials> same = are_same ? or_nothing(beside) : std::nullopt;
      resumes_ = same.has_value();
      return same.value_or(unlocker.for_sealing_beside({}));
    }
    if (!are_same) {
      throw Error(
          Failure::usage,
          fmt::format("the keys given are not those of {}: missing: {}; new: {}", archive_.string(),
                      listed(lacking_in(given, slots)), listed(lacking_in(slots, given))),
          state_ == ArchiveState::unfinished
              ? Phrase("give the keys of the run that was cut off, or start afresh with {}",
                       Setting{"force"})
              : Phrase("give all its keys, as secrets or as .pub files; only {} changes "
                       "who can read it",
                       Subcommand{"rekey"}));
    }
    return unlocker.for_sealing_beside(slots);
  }

  // Nothing unless this run may build on it.
  std::optional<IndexHead> usable_head_of(RunId id) {
    if (!store_.access().can_open()) {
      return store_.host_key() ? or_nothing([&] { return std::optional(store_.head_of(id)); })
                               : std::nullopt;
    }
    try {
      store_.keys().key_of(id);
      if (store_.is_trusted(id)) {
        return store_.head_of(id);
      }
      if (!std::exchange(has_passed_over_unproven_, true)) {
        caller_.tell(Notice::warning,
                     {"not building on snapshot {}, which anyone with your public key could have "
                      "made; if only you can have, {} does",
                      id.text(), Setting{"trust-archive"}});
      }
    } catch (const Error& error) {
      note_unreadable(error);
    }
    return std::nullopt;
  }

  void note_unreadable(const Error& error) {
    if (error.failure() == Failure::usage) {
      throw error;
    }
    if (!unreadable_) {
      unreadable_ = error;
    }
  }

  // What is kept of the last snapshot must be the newest. A run that keeps nothing is free to take
  // the one that is most like its source.
  std::optional<RunId> choose_base(const std::vector<RunId>& unreadable) {
    std::optional<RunId> best;
    int best_likeness = -1;
    const std::vector<RunId>& all = store_.snapshots().all;
    for (auto id = all.rbegin(); id != all.rend() && best_likeness < 2; ++id) {
      const std::optional<IndexHead> head =
          std::ranges::count(unreadable, *id) == 0 ? usable_head_of(*id) : std::nullopt;
      if (!head) {
        continue;
      }
      const int own_likeness = head->host == host_ ? 2 : 1;
      const int likeness = head->source == source_ ? own_likeness : 0;
      if (likeness > best_likeness) {
        best = *id;
        best_likeness = drops_missing() ? likeness : 2;
      }
    }
    return best;
  }

  Index starting_index() {
    std::vector<RunId> unreadable;
    while ((base_ = choose_base(unreadable))) {
      try {
        const std::unique_ptr<IndexFile> file = store_.open(*base_);
        Index index = file->reader.rest();
        base_copy_ = file->path;
        warn_of_unreadable();
        return index;
      } catch (const Error& error) {
        note_unreadable(error);
        unreadable.push_back(*base_);
      }
    }
    if (state_ == ArchiveState::committed && store_.snapshots().all.empty()) {
      unreadable_.emplace(Failure::damaged, archive_.string() + " has lost all its snapshots");
    }
    if (unreadable_ && !has_passed_over_unproven_ && !starts_afresh()) {
      throw Error(unreadable_->failure(), unreadable_->cause_phrase(),
                  {"nothing has been changed; bring back what is lost from another copy of the "
                   "archive, or store everything afresh with {} and no {}",
                   Setting{"force"}, Setting{"update"}});
    }
    warn_of_unreadable();
    return {};
  }

  void warn_of_unreadable() const {
    if (unreadable_) {
      caller_.tell(Notice::caution,
                   {"going on without a snapshot: {}", unreadable_->cause_phrase()});
    }
  }

  Revision scan_source(Index last) {
    // Its mount points are not this source's, and `prune` counts it apart.
    const bool is_of_other_source = !last.source.empty() && last.source != source_;
    ScanRules rules{.archive = archive_,
                    .exclude = archiving_.exclude,
                    .one_file_system = archiving_.one_file_system,
                    .drops_missing = drops_missing(),
                    .drops_excluded = starts_afresh(),
                    .drops_missing_disks =
                        drops_missing() && (archiving_.drop_missing_disks || is_of_other_source),
                    .reads_all = archiving_.force,
                    .count_files = context_.count_files};
    for (const StoredPack& pack : last.packs) {
      caller_.pulse();
      rules.pack_is_lost.push_back(archiving_.force || !store_.has_pack(pack));
    }
    if (starts_afresh() && !tree_.lone_name().empty() && last.number_of("")) {
      last.entries.pop_front();
    }
    last.time = began_;
    last.host = host_;
    last.source = source_;
    Recorded recorded = resumes_ ? read_journal(store_, last) : Recorded{{}, records_in(archive_)};
    records_ = std::move(recorded.records);
    if (last.print_keys.empty()) {
      last.print_keys = Secret::random(print_keys_size);
    }
    Revision revision = scan(tree_, std::move(last), std::move(recorded.files), rules);
    if (revision.files == 0 &&
        (archiving_.delete_missing || (starts_afresh() && state_ == ArchiveState::committed))) {
      throw Error(Failure::usage,
                  {"{} is empty of files, so {} would make an empty snapshot", tree_.name_of(""),
                   Setting{archiving_.delete_missing ? "delete" : "force"}},
                  "is it mounted? To have an empty archive, make a new one");
    }
    return revision;
  }

  RunKey begin_writing(const Credentials& credentials) {
    if (!resumes_) {
      for (const RecordName& record : records_) {
        remove_file(record.path_in(archive_));
      }
    }
    make_directory(archive_ / unfinished_name);
    const bool is_new = !is_there(archive_ / packs_name);
    const bool had_format_one = store_.has_format_one();
    prepare_for_writing(store_);
    if (is_new) {
      context_.let_workers_pass(archive_);
      context_.let_workers_pass(archive_ / packs_name);
    }
    mend_opened_keys(store_);
    if (base_ && !(had_format_one && base_ == format_one_id)) {
      mend_twin_of(base_copy_, caller_);
    }
    return add_run(store_, credentials);
  }

  void commit(Revision& revision, const RunKey& key, ArchiveOutcome& outcome) {
    Index& index = revision.index;
    index.id = key.id;
    index.lineage = revision.continues ? index.lineage : key.id;
    index.files = index.bytes = 0;
    std::uint64_t cells = 0;
    for (const IndexEntry& entry : index.entries) {
      index.count(entry);
      cells += entry.cells.size();
    }
    if (cells > max_cells) {
      throw too_many_cells();
    }
    index.bytes_stored = outcome.bytes_stored;
    index.files_failed = failures_.causes().size();
    sync_path(archive_ / packs_name);
    store_.require_sole_writer();
    write_twice(snapshot_path(archive_, key.id), header_for_run(store_, key),
                compressed([&](const WriteBytes& write) {
                  write_index(index, IndexKind::snapshot, write);
                }),
                false, caller_);
    std::ranges::copy_if(records_in(archive_), std::back_inserter(records_),
                         [&](const RecordName& record) { return record.run == key.id; });
    remove_records(archive_, records_);
    outcome.snapshot = key.id.text();
    outcome.packs = index.packs.size();
  }

  static std::uint64_t bytes_without_a_place(const Revision& revision) {
    std::uint64_t bytes = 0;
    for (const Revision::Change& change : revision.to_read) {
      for (const Cell& cell : revision.index.entries[change.entry].cells) {
        bytes += cell.stored_length == 0 ? cell.length : 0;
      }
    }
    return bytes;
  }

  std::vector<ArchiveChange> differences_of(const Index& index) {
    const std::unique_ptr<IndexFile> base = base_ ? store_.open(*base_) : nullptr;
    std::vector<ArchiveChange> all;
    compare_entries([&] { return base ? base->reader.next() : std::nullopt; }, entries_of(index),
                    [&](const IndexEntry& before, const IndexEntry& after) {
                      return lie_alike(before, base->reader.head(), after, index);
                    },
                    [&](const ArchiveChange& difference) { all.push_back(difference); });
    return all;
  }

  Tree& tree_;
  Store& store_;
  const Archiving& archiving_;
  const ArchiveContext& context_;
  const Caller& caller_ = context_.caller;
  const fs::path& archive_ = store_.path();
  FileFailures& failures_ = tree_.failures();
  ArchiveState state_ = state_of(archive_);
  timespec began_{};
  std::string host_ = host_name();
  std::string source_ =
      tree_.lone_name().empty() ? tree_.directory() : tree_.directory() / tree_.real("");
  bool resumes_ = true;
  // The snapshot that it builds on, and the copy of that which was read.
  std::optional<RunId> base_;
  fs::path base_copy_;
  bool has_passed_over_unproven_ = false;
  // Of the newest that it could not build on.
  std::optional<Error> unreadable_;
  // Of earlier runs, which this one makes needless.
  std::vector<RecordName> records_;
};

}  // namespace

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
  const Cleanup unmaking = !archiving.dry_run && make_directory(archive)
                               ? Cleanup::remove(caller.cleanups, archive)
                               : Cleanup();
  Store store(archive, archiving.dry_run ? Store::Use::reading : Store::Use::writing, access,
              caller);
  return Update(tree, store, archiving, context).run();
}

}  // namespace counterchain
