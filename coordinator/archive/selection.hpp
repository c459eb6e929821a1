#pragma once

#include "coordinator/archive/store.hpp"

namespace counterchain {

// Whether it has any of the forms in which a user names a snapshot.
bool may_name_a_snapshot(std::string_view text);

// Throws unless it names exactly one. In an archive that has proven snapshots, only its ID names
// one that is not trusted.
RunId select_snapshot(Store& store, std::string_view text);

// Throws if it has none.
const std::vector<RunId>& require_snapshots(const Store& store);

Snapshot summary_of(Store& store, const IndexHead& head);

}  // namespace counterchain
