#include <algorithm>
#include <set>

#include "common/base/host.hpp"
#include "common/base/naming.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/base.hpp"
#include "coordinator/archive/differences.hpp"
#include "coordinator/archive/host_key.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/packing.hpp"
#include "coordinator/archive/scan.hpp"
#include "coordinator/archive/upkeep.hpp"

namespace counterchain {
namespace {

std::string listed(const std::vector<KeySlot>& slots) {
  std::vector<std::string> names(slots.size());
  std::ranges::transform(slots, names.begin(), [](const KeySlot& slot) { return describe(slot); });
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

// So that the next ones get keys which no former reader knows.
void forget_fingerprints(Index& index) {
  index.print_keys = {};
  for (IndexEntry& entry : index.entries) {
    for (Cell& cell : entry.cells) {
      cell.print = no_print;
    }
  }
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
    if (!archiving_.dry_run) {
      finish_rewriting(store_);
    }
    Revision revision = scan_source();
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
    const std::vector<StoredPack> packs = revision.index.packs;
    revision.settle(failures_);
    warn_of_lost_packs(revision.index);
    if (archiving_.dry_run) {
      outcome.differences = differences_of(revision.index);
    } else {
      remove_unused(packs, revision.index, key.id, outcome);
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

  ScanRules rules_after(const Index& last) {
    // Then only its cells are of use: its entries are no earlier versions of this source's.
    const bool is_of_other_source =
        drops_missing() && !last.source.empty() && last.source != source_;
    const bool is_of_other_host = drops_missing() && !last.host.empty() && last.host != host_;
    ScanRules rules{.archive = archive_,
                    .exclude = archiving_.exclude,
                    .one_file_system = archiving_.one_file_system,
                    .drops_missing = drops_missing(),
                    .drops_excluded = starts_afresh() || is_of_other_source || is_of_other_host,
                    .drops_missing_disks =
                        is_of_other_source || (drops_missing() && archiving_.drop_missing_disks),
                    .drops_failed = is_of_other_source,
                    .reads_all = archiving_.force,
                    .count_files = [this](std::uint64_t files) {
                      context_.count_files(files);
                      if (!archiving_.dry_run) {
                        store_.require_lease_lately();
                      }
                    }};
    std::vector<std::uint8_t> are_in_place(last.packs.size());
    const auto check = [&](std::size_t number, Beneath& /*files*/) {
      constexpr std::uint64_t calls = 4;
      are_in_place[number] = is_in_place(last.packs[number], archive_) ? 1 : 0;
      return calls;
    };
    context_.crew->for_each(
        last.packs.size(), tree_.courier().files(), check, [&] { caller_.pulse(); },
        Crew::Cores::all);
    for (const StoredPack& pack : last.packs) {
      const bool is_there =
          are_in_place[rules.pack_is_lost.size()] != 0 && store_.keys().holds(pack.run);
      rules.pack_is_lost.push_back(archiving_.force || !is_there);
      if (!is_there) {
        lost_packs_.insert(pack.name);
      }
    }
    return rules;
  }

  Revision scan_source() {
    Base base = find_base(store_, {host_, source_, !drops_missing(), starts_afresh()});
    base_ = base.id;
    base_copy_ = base.file;
    Index& last = base.index;
    const ScanRules rules = rules_after(last);
    if (archiving_.force) {
      forget_fingerprints(last);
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
        remove_files(store_, {record.path_in(archive_)});
      }
    }
    // Only a run that was cut off leaves any, and listing all packs would slow each night down.
    if (!make_directory(archive_ / unfinished_name) || store_.has_format_one()) {
      remove_temporary_files(store_);
    }
    const bool is_new = !is_there(archive_ / packs_name);
    const bool had_format_one = store_.has_format_one();
    prepare_for_writing(store_);
    if (is_new) {
      context_.let_workers_pass(archive_);
      context_.let_workers_pass(archive_ / packs_name);
    }
    mend_opened_keys(store_);
    if (base_ && !(had_format_one && base_ == format_one_id)) {
      mend_twin_of(base_copy_, store_.author());
    }
    return add_run(store_, credentials);
  }

  void warn_of_lost_packs(const Index& index) const {
    for (const StoredPack& pack : index.packs) {
      if (lost_packs_.contains(pack.name)) {
        caller_.tell(
            Notice::caution,
            {"{} is lost, and held files that are kept but were not stored again; {} names "
             "them",
             path_of(pack, archive_).string(), Subcommand{"verify"}});
      }
    }
  }

  // Of this run's own. A file that never rests would otherwise cost its size each night.
  void remove_unused(const std::vector<StoredPack>& packs, const Index& index, RunId run,
                     ArchiveOutcome& outcome) const {
    auto used = index.packs.begin();
    for (const StoredPack& pack : packs) {
      if (used != index.packs.end() && *used == pack) {
        ++used;
      } else if (pack.run == run) {
        remove_files(store_, {path_of(pack, archive_)});
        outcome.bytes_stored -= pack.stored_size;
      }
    }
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
                store_.author());
    std::ranges::copy_if(records_in(archive_), std::back_inserter(records_),
                         [&](const RecordName& record) { return record.run == key.id; });
    remove_records(store_, records_);
    outcome.snapshot = key.id.text();
    outcome.packs = index.packs.size();
    outcome.files_kept = index.files - revision.files;
    // Another source's files were never this one's.
    outcome.files_removed = revision.drops_failed ? 0 : revision.files_removed;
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
                    archiving_.on_difference
                        ? archiving_.on_difference
                        : [&](const ArchiveChange& difference) { all.push_back(difference); });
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
  std::string host_ = archiving_.host_name.value_or(host_name());
  std::string source_ = archiving_.source_name.value_or(
      tree_.lone_name().empty() ? tree_.directory() : tree_.directory() / tree_.real(""));
  bool resumes_ = true;
  // The snapshot that it builds on, and the copy of that which was read.
  std::optional<RunId> base_;
  fs::path base_copy_;
  std::set<std::string> lost_packs_;
  // Of earlier runs, which this one makes needless.
  std::vector<RecordName> records_;
};

}  // namespace

ArchiveOutcome write_archive(const fs::path& source, const fs::path& archive,
                             const Archiving& archiving, const Access& access,
                             const ArchiveContext& context) {
  const Caller& caller = context.caller;
  Tree tree(source, caller, &context);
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
