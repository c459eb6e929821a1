#pragma once

#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/scan.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// Seals the revision's changed files into new packs, and gives their entries their extents.
JobStats pack_changes(Tree& tree, Revision& revision, const Store& store, const Sealing& sealing,
                      const ArchiveContext& context);

// Copies what is still in use out of each pack that is less than half live, on this thread. Returns
// whether the index has changed. A pack that cannot be copied stays, with a warning.
bool compact(Index& index, const Store& store, const ArchiveContext& context);

}  // namespace counterchain
