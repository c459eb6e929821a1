#include "coordinator/archive/dropping.hpp"

#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/retention.hpp"
#include "coordinator/archive/selection.hpp"

namespace counterchain {
namespace {

// For each host and source, the places of its snapshots among all.
using Origins = std::map<std::pair<std::string, std::string>, std::vector<std::size_t>>;

std::set<RunId> the_one_named(Store& store, const std::string& text) {
  if (text.size() < 4) {
    throw Error(Failure::usage, "to drop a snapshot, give at least four digits of its ID");
  }
  const RunId id = select_snapshot(store, text);
  if (store.snapshots().all.size() == 1) {
    throw Error(Failure::usage, id.text() + " is the only snapshot of " + store.path().string(),
                "to be rid of it, remove the archive");
  }
  return {id};
}

// Anyone could make snapshots that are not trusted, and so push all others out.
Origins origins_of_the_trusted(Store& store, std::vector<Snapshot>& summaries) {
  Origins origins;
  Origins::key_type heir_of_format_one;
  std::size_t uncounted = 0;
  for (const RunId id : require_snapshots(store)) {
    IndexHead head;
    try {
      head = store.head_of(id);
    } catch (const Error& error) {
      throw with_hint_for_prune(error);
    }
    summaries.push_back(summary_of(store, head));
    if (!store.is_trusted(id)) {
      ++uncounted;
      continue;
    }
    origins[{head.host, head.source}].push_back(summaries.size() - 1);
    if (head.lineage == format_one_id) {
      heir_of_format_one = {head.host, head.source};
    }
  }
  // It names no source, and counts with the one that goes on from it.
  if (const auto sourceless = origins.extract({"", ""})) {
    std::vector<std::size_t>& places = origins[heir_of_format_one];
    places.insert(places.begin(), sourceless.mapped().begin(), sourceless.mapped().end());
  }
  if (uncounted != 0) {
    store.caller().tell(
        Notice::warning,
        {"keeping {} of the snapshots without counting them, since anyone with your "
         "public key could have made them; {}",
         std::to_string(uncounted), trust_advice()});
  }
  return origins;
}

// The older snapshots may have the only versions that are left.
void require_packs_of(RunId newest, Store& store) {
  for (const StoredPack& pack : store.head_of(newest).packs) {
    store.caller().pulse();
    if (!store.has_pack(pack)) {
      throw Error(Failure::damaged,
                  fmt::format("snapshot {} has lost {}, or its key", newest.text(),
                              path_of(pack, store.path()).string()),
                  {"nothing has been deleted; {} names the files, {} stores again those that the "
                   "source has, and {} gives up the rest",
                   Subcommand{"verify"}, Subcommand{"archive", {{"update"}}},
                   Subcommand{"archive", {{"force"}}}});
    }
  }
}

std::set<RunId> those_that_no_rule_keeps(Store& store, const Pruning& rules,
                                         std::vector<Snapshot>& summaries) {
  const std::vector<RunId>& all = store.snapshots().all;
  std::set<RunId> dropped;
  std::size_t alone = 0;
  for (const auto& [origin, places] : origins_of_the_trusted(store, summaries)) {
    std::vector<timespec> times(places.size());
    std::ranges::transform(places, times.begin(),
                           [&](std::size_t at) { return summaries[at].time; });
    const std::vector<bool> kept = kept_by(rules, times);
    for (std::size_t at = 0; at < places.size(); ++at) {
      if (!kept[at]) {
        dropped.insert(all[places[at]]);
      }
    }
    if (std::ranges::count(kept, false) != 0) {
      require_packs_of(all[places.back()], store);
    }
    alone += places.size() == 1 ? 1 : 0;
  }
  if (dropped.empty() && alone >= 4) {
    store.caller().tell(
        Notice::warning,
        {"dropping nothing, since {} snapshots each have a host or a source of their "
         "own; if those change from run to run, give {} a {} or a {}",
         std::to_string(alone), Subcommand{"archive"}, Setting{"host-name"},
         Setting{"source-name"}});
  }
  return dropped;
}

}  // namespace

Error with_hint_for_prune(const Error& error) {
  return error.failure() != Failure::damaged
             ? error
             : Error(
                   Failure::damaged, error.cause_phrase(),
                   {"nothing has been deleted; bring it back from another copy of the archive, or "
                    "drop it with {}",
                    Setting{"snapshot", "ID"}});
}

Verdict choose_what_to_drop(Store& store, const Pruning& pruning) {
  std::vector<Snapshot> summaries;
  Verdict verdict{pruning.snapshot ? the_one_named(store, *pruning.snapshot)
                                   : those_that_no_rule_keeps(store, pruning, summaries)};
  if (pruning.snapshot) {
    summaries = list_snapshots(store);
  }
  for (std::size_t at = 0; at < summaries.size(); ++at) {
    (verdict.ids_dropped.contains(store.snapshots().all[at]) ? verdict.dropped : verdict.kept)
        .push_back(std::move(summaries[at]));
  }
  return verdict;
}

}  // namespace counterchain
