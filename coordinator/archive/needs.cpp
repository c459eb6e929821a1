#include "coordinator/archive/needs.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/upkeep.hpp"

namespace counterchain {

std::set<RunId> Needs::runs() const {
  std::set<RunId> all(snapshots.begin(), snapshots.end());
  for (const auto& [name, own] : packs) {
    all.insert(own.pack.run);
    all.insert(own.disputed_runs.begin(), own.disputed_runs.end());
  }
  return all;
}

std::set<std::string> Needs::pack_names() const {
  std::set<std::string> names;
  for (const auto& [name, own] : packs) {
    names.insert(name);
  }
  return names;
}

// One snapshot at a time, so that memory grows only with the gaps between the cells in use.
Needs needs_of(Store& store, std::vector<RunId> snapshots) {
  Needs needs{std::move(snapshots)};
  for (const RunId id : needs.snapshots) {
    const std::unique_ptr<IndexFile> file = store.open(id);
    std::vector<PackRanges*> live;
    for (const StoredPack& pack : file->reader.head().packs) {
      Needs::OfPack& own = needs.packs.try_emplace(pack.name, pack).first->second;
      if (own.pack != pack) {
        own.disputed_runs.insert(pack.run);
      }
      live.push_back(&own.live);
    }
    while (const std::optional<IndexEntry> entry = file->reader.next()) {
      for (const Cell& cell : entry->cells) {
        if (!live[cell.pack]->run_with(cell)) {
          live[cell.pack]->add(cell);
        }
      }
    }
    std::ranges::for_each(live, &PackRanges::merge);
  }
  return needs;
}

void add_needs_of_twins(Store& store, Needs& needs) {
  for (const RunId id : needs.snapshots) {
    const auto read = [&] {
      return store.open_copy(twin_of(snapshot_path(store.path(), id)), id, false)
          ->reader.head()
          .packs;
    };
    for (const StoredPack& pack : or_nothing(read)) {
      needs.packs.try_emplace(pack.name, pack);
    }
  }
}

void mend_snapshots(Store& store, const std::vector<RunId>& snapshots) {
  for (const RunId id : snapshots) {
    store.caller().pulse();
    if (!problem_with_twin_of(snapshot_path(store.path(), id)).empty()) {
      const fs::path sound = store.open(id)->path;
      mend_twin_of(sound, store.author());
    }
  }
  remove_files(store, {store.path() / rewritten_name});
}

std::uint64_t remove_other_packs(const Store& store, const std::set<std::string>& names) {
  std::uint64_t size = 0;
  const fs::path folder = store.path() / packs_name;
  const std::vector<std::string> listed = pack_names_in(folder);
  // Only after that, or a new holder's packs could be among them.
  store.require_lease();
  for (const std::string& name : listed) {
    if (!names.contains(name)) {
      store.caller().pulse();
      size += size_of_file(folder / name);
      store.require_lease_lately();
      remove_file(folder / name);
    }
  }
  return size;
}

}  // namespace counterchain
