#pragma once

#include <set>

#include "coordinator/archive/ranges.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// What some snapshots need of an archive.
struct Needs {
  struct OfPack {
    StoredPack pack;
    PackRanges live{};
    // If snapshots say different things of it, it is left as it is, and all these keys stay.
    std::set<RunId> disputed_runs{};

    std::uint64_t dead_bytes() const { return pack.size - std::min(pack.size, live.size()); }
  };

  std::vector<RunId> snapshots{};
  std::map<std::string, OfPack> packs{};

  // Those whose keys open the snapshots and the packs.
  std::set<RunId> runs() const;
  std::set<std::string> pack_names() const;
};

// Reads each snapshot through, and throws if one cannot be read.
Needs needs_of(Store& store, std::vector<RunId> snapshots);

// For when those that differ cannot be mended. Their packs are then left as they are.
void add_needs_of_twins(Store& store, Needs& needs);

// So that neither copy names a pack that the other does not.
void mend_snapshots(Store& store, const std::vector<RunId>& snapshots);

// Removes the packs that are not among those, and returns their size.
std::uint64_t remove_other_packs(const Store& store, const std::set<std::string>& names);

}  // namespace counterchain
