#pragma once

#include <set>

#include "common/format/header/settings.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// Which snapshots a `prune` is to drop.
struct Verdict {
  std::set<RunId> ids_dropped{};
  // The oldest first.
  std::vector<Snapshot> kept{};
  std::vector<Snapshot> dropped{};
};

Verdict choose_what_to_drop(Store& store, const Pruning& pruning);

// For a snapshot that was to be kept.
Error with_hint_for_prune(const Error& error);

}  // namespace counterchain
