#include <algorithm>

#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/journal.hpp"
#include "coordinator/archive/retention.hpp"
#include "coordinator/archive/rewriting.hpp"
#include "coordinator/archive/selection.hpp"
#include "coordinator/archive/upkeep.hpp"
#include "coordinator/io/naming.hpp"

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
  std::map<const Needs::OfPack*, double> shares;
  for (const Needs::OfPack* own : all) {
    shares[own] = static_cast<double>(own->dead_bytes()) / static_cast<double>(own->pack.size);
  }
  std::ranges::stable_sort(all, std::greater(), [&](const auto* own) { return shares[own]; });
  std::vector<const Needs::OfPack*> chosen;
  bool frees_space = false;
  for (const Needs::OfPack* own : all) {
    const bool is_wasteful = 20 * waste > size || shares[own] > 0.5;
    if (is_wasteful || own->pack.size < small_size) {
      chosen.push_back(own);
      waste -= own->dead_bytes();
      frees_space = frees_space || is_wasteful;
    }
  }
  // What was stored together stays together.
  std::ranges::stable_sort(chosen, {}, [](const auto* own) { return own->pack.run; });
  return frees_space || chosen.size() >= 4 ? chosen : std::vector<const Needs::OfPack*>();
}

class Prune {
 public:
  Prune(Store& store, const Pruning& pruning, const ArchiveContext& context)
      : store_(store), pruning_(pruning), context_(context) {}

  ArchiveOutcome run() {
    pruning_.snapshot ? choose_one(select_snapshot(store_, *pruning_.snapshot)) : choose_by_rules();
    if (!read_what_is_kept()) {
      return drop_only_the_unreadable();
    }
    keep_recent_records();
    std::vector<Merge> merges = plan();
    if (pruning_.dry_run) {
      outcome_.bytes_freed = bytes_to_free(merges);
      return std::move(outcome_);
    }
    prepare_for_writing(store_);
    mend_snapshots(store_, needs_.snapshots);
    try {
      rewrite(std::move(merges));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::no_space) {
        throw;
      }
      // Otherwise a disk that is full would stay so.
      remove_the_rest();
      throw Error(Failure::io, error.cause_phrase(),
                  "the snapshots are dropped, and what took no rewriting is freed; run this again");
    }
    remove_the_rest();
    return std::move(outcome_);
  }

 private:
  void choose_one(RunId id) {
    if (store_.snapshots().all.size() == 1) {
      throw Error(Failure::usage, id.text() + " is the only snapshot of " + archive_.string(),
                  "to be rid of it, remove the archive");
    }
    dropped_ = {id};
    for (Snapshot& each : list_snapshots(store_)) {
      (each.id == id.text() ? outcome_.dropped : outcome_.kept).push_back(std::move(each));
    }
  }

  // Anyone could make snapshots that are not trusted, and so push all others out.
  void choose_by_rules() {
    const std::vector<RunId>& all = require_snapshots(store_);
    std::vector<Snapshot> summaries;
    std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> groups;
    std::pair<std::string, std::string> heir_of_format_one;
    std::size_t uncounted = 0;
    for (const RunId id : all) {
      const IndexHead head = while_keeping([&] { return store_.head_of(id); });
      summaries.push_back(summary_of(store_, head));
      if (!store_.is_trusted(id)) {
        ++uncounted;
        continue;
      }
      groups[{head.host, head.source}].push_back(summaries.size() - 1);
      if (head.lineage == format_one_id) {
        heir_of_format_one = {head.host, head.source};
      }
    }
    // It names no source, and counts with the one that goes on from it.
    if (const auto sourceless = groups.extract({"", ""})) {
      std::vector<std::size_t>& group = groups[heir_of_format_one];
      group.insert(group.begin(), sourceless.mapped().begin(), sourceless.mapped().end());
    }
    for (const auto& [origin, group] : groups) {
      choose_among(group, summaries);
    }
    for (std::size_t at = 0; at < all.size(); ++at) {
      (dropped_.contains(all[at]) ? outcome_.dropped : outcome_.kept).push_back(summaries[at]);
    }
    if (uncounted != 0) {
      caller_.tell(
          Notice::warning,
          {"keeping {} without counting them, since anyone with your public key could have "
           "made them; if only you can have, add {}",
           fmt::format("{} of the snapshots", uncounted), Setting{"trust-archive"}});
    }
  }

  void choose_among(const std::vector<std::size_t>& group, const std::vector<Snapshot>& summaries) {
    const std::vector<RunId>& all = store_.snapshots().all;
    std::vector<timespec> times(group.size());
    std::ranges::transform(group, times.begin(),
                           [&](std::size_t at) { return summaries[at].time; });
    const std::vector<bool> kept = kept_by(pruning_, times);
    for (std::size_t at = 0; at < group.size(); ++at) {
      if (!kept[at]) {
        dropped_.insert(all[group[at]]);
      }
    }
    if (std::ranges::count(kept, false) != 0) {
      require_packs_of(all[group.back()]);
    }
  }

  // The older snapshots may have the only versions that are left.
  void require_packs_of(RunId newest) {
    for (const StoredPack& pack : store_.head_of(newest).packs) {
      caller_.pulse();
      if (!store_.has_pack(pack)) {
        throw Error(Failure::damaged,
                    fmt::format("snapshot {} has lost {}, or its key", newest.text(),
                                path_of(pack, archive_).string()),
                    {"nothing has been deleted; {} stores those files again, and {} names them",
                     Subcommand{"archive", {{"update"}}}, Subcommand{"verify"}});
      }
    }
  }

  template <typename Step>
  std::invoke_result_t<Step> while_keeping(const Step& step) const {
    try {
      return step();
    } catch (const Error& error) {
      if (error.failure() != Failure::damaged) {
        throw;
      }
      throw Error(Failure::damaged, error.cause_phrase(),
                  {"nothing has been deleted; bring it back from another copy of the archive, or "
                   "drop it with {}",
                   Setting{"snapshot", "ID"}});
    }
  }

  // False if another cannot be read either. Each would otherwise keep the other from being dropped.
  bool read_what_is_kept() {
    std::vector<RunId> kept = store_.snapshots().all;
    std::erase_if(kept, [&](RunId id) { return dropped_.contains(id); });
    try {
      needs_ = while_keeping([&] { return needs_of(store_, kept); });
      return true;
    } catch (const Error& error) {
      const auto is_readable = [&] {
        return needs_of(store_, {*dropped_.begin()}).snapshots.size();
      };
      if (!pruning_.snapshot || or_nothing(is_readable) != 0) {
        throw;
      }
      caller_.tell(Notice::warning, {"freeing no space: {}", error.cause_phrase()});
      return false;
    }
  }

  ArchiveOutcome drop_only_the_unreadable() {
    if (!pruning_.dry_run) {
      store_.require_sole_writer();
      remove_snapshot(store_, *dropped_.begin());
    }
    return std::move(outcome_);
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
          return have_same_keys(header_in(file->header.bytes).slots, given);
        })) {
      caller_.tell(Notice::info, {"merging only the packs of one run, since the keys given are not "
                                  "all of the archive's; add the others with {}",
                                  Setting{"r", "FILE.pub"}});
      return std::nullopt;
    }
    return store_.keys().unlocker().for_sealing_beside(slots);
  }

  std::vector<Merge> plan() {
    const std::vector<const Needs::OfPack*> packs = worth_rewriting(needs_);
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
    outcome_.stats = rewritten_.stats;
  }

  std::set<std::string> needed_packs() const {
    std::set<std::string> names;
    for (const auto& [name, own] : needs_.packs) {
      names.insert(name);
    }
    for (const RecordName& record : recent_records_) {
      names.insert(record.pack);
    }
    return names;
  }

  std::uint64_t bytes_to_free(const std::vector<Merge>& merges) const {
    const std::set<std::string> needed = needed_packs();
    std::uint64_t bytes = 0;
    for (const std::string& name : pack_names_in(archive_ / packs_name)) {
      bytes += needed.contains(name) ? 0 : size_of_file(archive_ / packs_name / name);
    }
    for (const Merge& merge : merges) {
      for (const Needs::OfPack* source : merge.sources) {
        bytes += source->dead_bytes();
      }
    }
    return bytes;
  }

  // Each step leaves nothing that names what the next one removes.
  void remove_the_rest() {
    store_.require_sole_writer();
    for (const RunId id : dropped_) {
      caller_.pulse();
      remove_snapshot(store_, id);
    }
    sync_path(archive_ / snapshots_name);
    remove_records(archive_, old_records_);
    const std::uint64_t removed = remove_other_packs(store_, needed_packs());
    for (const StoredPack& pack : rewritten_.packs) {
      outcome_.bytes_stored += pack.stored_size;
    }
    outcome_.bytes_freed = removed - std::min(removed, outcome_.bytes_stored);
    outcome_.packs = needs_.packs.size();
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
    mend_opened_keys(store_);
    for (const KeyFileName& name : keys.files().all) {
      // A bundle that does not open may be the only file with the keys that a rekey has given.
      const auto is_spent = [&] {
        return std::ranges::none_of(keys.open(name).runs,
                                    [&](const auto& run) { return runs.contains(run.first); });
      };
      if (name.is_bundle ? or_nothing(is_spent) : !runs.contains(name.id)) {
        remove_both(name.path_in(archive_));
      }
    }
  }

  Store& store_;
  const Pruning& pruning_;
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
  ArchiveOutcome outcome_;
};

}  // namespace

ArchiveOutcome prune_archive(const fs::path& archive, const Pruning& pruning, const Access& access,
                             const ArchiveContext& context) {
  context.require_shared(archive);
  Store store(require_committed(archive),
              pruning.dry_run ? Store::Use::reading : Store::Use::writing, access, context.caller);
  return Prune(store, pruning, context).run();
}

}  // namespace counterchain
