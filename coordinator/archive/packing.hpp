#pragma once

#include "coordinator/archive/pack_job.hpp"
#include "coordinator/archive/revision.hpp"
#include "coordinator/archive/store.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

struct PackFormat {
  Scheme scheme{};
  std::uint64_t segment_size = default_segment_size;
};

// Seals the revision's changed files into new packs, and gives their entries their extents.
JobStats pack_changes(Tree& tree, Revision& revision, const Store& store, const PackFormat& format,
                      FileFailures& failures, const Workplace& workplace);

}  // namespace counterchain
