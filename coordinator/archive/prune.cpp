#include <algorithm>

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "common/base/naming.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/dropping.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/rewriting.hpp"
#include "coordinator/archive/upkeep.hpp"

namespace counterchain {
namespace {

// Rewriting a large pack for a few bytes each night would cost more than they do, so the most
// wasteful go first, until at most a twentieth is waste. Small packs are merged by the way, or
// once there are several.
std::vector<const Needs::OfPack*> worth_rewriting(const Needs& needs) {
  constexpr std::uint64_t small_size = 4 * mebibyte;
  std::vector<const Needs::OfPack*> all;
  std::uint64_t size = 0;
  std::uint64_t waste = 0;
  for (const auto& [name, own] : needs.packs) {
    all.push_back(&own);
    size += own.pack.size;
    waste += own.dead_bytes();
  }
  const auto share_of = [](const Needs::OfPack* own) {
    return static_cast<double>(own->dead_bytes()) / static_cast<double>(own->pack.size);
  };
  std::ranges::stable_sort(all, std::greater(), share_of);
  std::vector<const Needs::OfPack*> chosen;
  bool frees_space = false;
  for (const Needs::OfPack* own : all) {
    const bool is_wasteful = 20 * waste > size || share_of(own) > 0.5;
    if (is_wasteful || own->pack.size < small_size) {
      chosen.push_back(own);
      waste -= own->dead_bytes();
      frees_space = frees_space || is_wasteful;
    }
  }

  return frees_space || chosen.size() >= 4 ? chosen : std::vector<const Needs::OfPack*>();
}

// Drops those snapshots, and frees as much as there is room to rewrite.
class PruneRound {
 public:
  PruneRound(Store& store, std::set<RunId> dropped, Needs needs, const ArchiveContext& context)
      : store_(store), context_(context), dropped_(std::move(dropped)), needs_(std::move(needs)) {
    keep_recent_records();
  }

  std::uint64_t bytes_to_free() {
    const std::set<std::string> needed = needed_packs();
    std::uint64_t bytes = 0;
    for (const std::string& name : pack_names_in(archive_ / packs_name)) {
      bytes += needed.contains(name) ? 0 : size_of_file(archive_ / packs_name / name);
    }
    for (const Merge& merge : plan(UINT64_MAX)) {
      for (const Needs::OfPack* source : merge.sources) {
        bytes += source->dead_bytes();
      }
    }
    return bytes;
  }

  // Adds to the outcome. Returns false if it has lacked room for some of the rewriting. It writes
  // at most `limit` bytes of packs, and lowers that if they do not fit, as under a quota.
  bool run(std::uint64_t& limit, ArchiveOutcome& outcome) {
    remove_temporary_files(store_);
    try {
      prepare_for_writing(store_);
      mend_snapshots(store_, needs_.snapshots);
      outcome.bytes_freed += remove_leftover_packs();
      rewrite(plan(std::min(limit, room_for_packs())));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::no_space) {
        throw;
      }
      lacks_room_ = true;
      limit = planned_bytes_ == 0 ? limit : planned_bytes_ / 2;
      add_needs_of_twins(store_, needs_);
    }
    remove_the_rest(outcome);
    return !lacks_room_;
  }

 private:
  // Of killed runs, which would otherwise pile up while each is killed.
  std::uint64_t remove_leftover_packs() {
    std::set<std::string> named = needed_packs();
    for (const RunId id : dropped_) {
      const auto head = or_nothing([&] { return std::optional(store_.head_of(id)); });
      if (!head) {
        return 0;
      }
      std::ranges::transform(head->packs, std::inserter(named, named.end()), &StoredPack::name);
    }
    store_.require_sole_writer();
    return remove_other_packs(store_, named);
  }

  // Less what a snapshot takes while it is replaced.
  std::uint64_t room_for_packs() const {
    std::uint64_t reserve = 0;
    for (const RunId id : needs_.snapshots) {
      reserve = std::max(reserve, size_of_file(snapshot_path(archive_, id)));
    }
    std::error_code ignored;
    const fs::space_info space = fs::space(archive_ / packs_name, ignored);
    // Some mounts do not know.
    const std::uint64_t room = space.capacity == 0 ? UINT64_MAX : space.available / 10 * 9;
    return room - std::min(room, 2 * reserve);
  }

  // A run that was cut off may be tried again for a week.
  void keep_recent_records() {
    constexpr double week = 7 * 24 * 3600;
    for (RecordName& record : records_in(archive_)) {
      const std::optional<struct stat> status = fresh_status_of(record.path_in(archive_));
      const bool is_recent =
          status && !store_.snapshots().has(record.run) &&
          seconds_on(CLOCK_REALTIME) < static_cast<double>(status->st_mtime) + week;
      (is_recent ? recent_records_ : old_records_).push_back(std::move(record));
    }
  }

  // Only if they are all the archive's, and so open to the same readers as every run's.
  std::optional<Credentials> keys_for_a_fresh_run() {
    const std::vector<KeySlot> given = slots_for(store_.access().credentials);
    const std::vector<KeySlot> slots = store_.keys().newest_slots();
    for (const RunId run : needs_.runs()) {
      or_nothing([&] { return &store_.keys().key_of(run); });
    }
    if (!have_same_keys(slots, given) ||
        !std::ranges::all_of(store_.keys().opened(), [&](const KeyFile* file) {
          return have_same_keys(file->slots(), given) &&
                 store_.keys().unlocker().is_among(file->slots());
        })) {
      caller_.tell(Notice::info, {"merging only the packs of one run, since the keys given are not "
                                  "all of the archive's; add the others with {}",
                                  Setting{"r", "FILE.pub"}});
      return std::nullopt;
    }
    return store_.keys().unlocker().for_sealing_beside(slots);
  }

  std::vector<Merge> plan(std::uint64_t room) {
    std::vector<const Needs::OfPack*> packs;
    for (const Needs::OfPack* own : worth_rewriting(needs_)) {
      if (const std::uint64_t size = own->live.size(); size < room) {
        room -= size;
        planned_bytes_ += size;
        packs.push_back(own);
      } else {
        lacks_room_ = lacks_room_ || own->dead_bytes() != 0;
      }
    }
    // What was stored together stays together.
    std::ranges::stable_sort(packs, {}, [](const auto* own) { return own->pack.run; });
    if (!packs.empty() && packs.front()->pack.run != packs.back()->pack.run) {
      credentials_ = keys_for_a_fresh_run();
    }
    // The run gets its ID when its key is written.
    return plan_merges(store_, packs, credentials_ ? std::optional(RunId()) : std::nullopt,
                       rewritten_.problems);
  }

  void rewrite(std::vector<Merge> merges) {
    if (credentials_ && !merges.empty()) {
      fresh_ = add_run(store_, *credentials_);
      for (Merge& merge : merges) {
        merge.run = fresh_->id;
      }
    }
    copy_live_bytes(store_, std::move(merges), fresh_, context_, rewritten_);
    move_cells(store_, rewritten_, needs_);
    for (const std::string& problem : rewritten_.problems) {
      caller_.tell(Notice::caution, "cannot free unused space: " + problem);
    }
  }

  std::set<std::string> needed_packs() const {
    std::set<std::string> names = needs_.pack_names();
    for (const RecordName& record : recent_records_) {
      names.insert(record.pack);
    }
    return names;
  }

  // Each step leaves nothing that names what the next one removes.
  void remove_the_rest(ArchiveOutcome& outcome) {
    store_.require_sole_writer();
    for (const RunId id : dropped_) {
      caller_.pulse();
      remove_snapshot(store_, id);
    }
    sync_path(archive_ / snapshots_name);
    remove_records(store_, old_records_);
    const std::uint64_t removed = remove_other_packs(store_, needed_packs());
    std::uint64_t added = 0;
    for (const StoredPack& pack : rewritten_.packs) {
      added += pack.stored_size;
    }
    outcome.bytes_stored += added;
    outcome.bytes_freed += removed - std::min(removed, added);
    outcome.packs = needs_.packs.size();
    if (!rewritten_.packs.empty()) {
      outcome.stats = rewritten_.stats;
    }
    remove_unused_keys();
  }

  void remove_unused_keys() {
    std::set<RunId> runs = needs_.runs();
    for (const RecordName& record : recent_records_) {
      runs.insert(record.run);
    }
    KeyRing& keys = store_.keys();
    for (const RunId run : runs) {
      caller_.pulse();
      or_nothing([&] { return &keys.key_of(run); });
    }

    for (const KeyFileName& name : keys.files().all) {
      // A bundle that does not open may be the only file with the keys that a rekey has given.
      const auto is_spent = [&] {
        return std::ranges::none_of(keys.open(name).runs,
                                    [&](const auto& run) { return runs.contains(run.first); });
      };
      if (name.is_bundle ? or_nothing(is_spent) : !runs.contains(name.id)) {
        remove_with_twin(store_, name.path_in(archive_));
      }
    }
    if (!lacks_room_) {
      mend_opened_keys(store_);
    }
  }

  Store& store_;

  const ArchiveContext& context_;
  const Caller& caller_ = context_.caller;
  const fs::path& archive_ = store_.path();
  std::set<RunId> dropped_;
  Needs needs_;
  std::vector<RecordName> recent_records_;
  std::vector<RecordName> old_records_;
  std::optional<Credentials> credentials_;
  std::optional<RunKey> fresh_;
  Rewritten rewritten_;
  std::uint64_t planned_bytes_ = 0;
  bool lacks_room_ = false;
};

// Nothing if the one that is to be dropped cannot be read either. Two such would otherwise keep
// each other for ever.
std::optional<Needs> needs_without(const std::set<RunId>& dropped, bool is_named, Store& store) {
  std::vector<RunId> kept = store.snapshots().all;
  std::erase_if(kept, [&](RunId id) { return dropped.contains(id); });
  try {
    return needs_of(store, kept);
  } catch (const Error& error) {
    const auto read_it = [&] { return needs_of(store, {*dropped.begin()}).snapshots.size(); };
    if (!is_named || or_nothing(read_it) != 0) {
      throw with_hint_for_prune(error);
    }
    store.caller().tell(Notice::warning, {"freeing no space: {}", error.cause_phrase()});
    return std::nullopt;
  }
}

// On a disk that is nearly full, each round makes room for the next.
void prune_in_rounds(Store& store, std::set<RunId> dropped, Needs needs,
                     const ArchiveContext& context, ArchiveOutcome& outcome) {
  for (std::uint64_t limit = UINT64_MAX;;) {
    const std::pair before(outcome.bytes_freed, limit);
    const bool drops_any = !dropped.empty();
    if (PruneRound(store, std::exchange(dropped, {}), std::exchange(needs, {}), context)
            .run(limit, outcome)) {
      return;
    }
    if (!drops_any && before == std::pair(outcome.bytes_freed, limit)) {
      throw Error(Failure::io, "No space left to rewrite packs in " + store.path().string(),
                  {"the snapshots are dropped, so do not name them again; make room, and free the "
                   "rest with a rule such as {}",
                   Setting{"keep-last", std::to_string(max_snapshots)}},
                  ErrorCode::no_space);
    }
    store.reload();
    finish_rewriting(store);
    needs = needs_of(store, store.snapshots().all);
  }
}

}  // namespace

ArchiveOutcome prune_archive(const fs::path& archive, const Pruning& pruning, const Access& access,
                             const ArchiveContext& context) {
  context.require_shared(archive);
  Store store(require_committed(archive),
              pruning.dry_run ? Store::Use::reading : Store::Use::writing, access, context.caller);
  auto [ids_dropped, kept, dropped] = choose_what_to_drop(store, pruning);
  ArchiveOutcome outcome{.kept = std::move(kept), .dropped = std::move(dropped)};
  if (!pruning.dry_run) {
    finish_rewriting(store);
  }
  std::optional<Needs> needs = needs_without(ids_dropped, pruning.snapshot.has_value(), store);
  if (needs && pruning.dry_run) {
    outcome.bytes_freed =
        PruneRound(store, ids_dropped, std::move(*needs), context).bytes_to_free();
  } else if (needs) {
    prune_in_rounds(store, ids_dropped, std::move(*needs), context, outcome);
  } else if (!pruning.dry_run) {
    store.require_sole_writer();
    remove_snapshot(store, *ids_dropped.begin());
  }
  return outcome;
}

}  // namespace counterchain
