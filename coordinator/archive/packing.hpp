#pragma once

#include "common/format/header/settings.hpp"
#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/revision.hpp"
#include "coordinator/archive/store.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

// Reads the revision's changed files, seals their new cells into packs under that key, and makes
// their entries whole. A dry run only finds out which cells are new, and leaves those without a
// place.
ArchiveOutcome pack_changes(Tree& tree, Revision& revision, const Store& store, const RunKey& key,
                            const Archiving& archiving, const ArchiveContext& context);

}  // namespace counterchain
