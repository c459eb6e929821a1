#pragma once

#include <functional>

#include "coordinator/archive/index.hpp"

namespace counterchain {

// Gives entries in an index's order, and then nothing.
using Entries = std::function<std::optional<IndexEntry>()>;
// The index must outlive it.
Entries entries_of(const Index& index);

// It is asked only about two regular files of one path and size.
using HaveSameContent = std::function<bool(const IndexEntry& before, const IndexEntry& after)>;

void compare_entries(const Entries& before, const Entries& after,
                     const HaveSameContent& have_same_content,
                     const std::function<void(const ArchiveChange&)>& visit);

// Whether the two are made of the very same stored cells.
bool lie_alike(const IndexEntry& one, const IndexHead& its_index, const IndexEntry& other,
               const IndexHead& other_index);

}  // namespace counterchain
