#pragma once

#include "common/container/settings.hpp"
#include "coordinator/archive/revision.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

struct SurveyRules {
  // It is left out of the tree.
  std::filesystem::path archive;
  const Archiving& archiving;
  // What is found will take the place of another archive.
  bool replaces_archive = false;
  // Told how many have been found.
  std::function<void(std::uint64_t)> count_files = [](std::uint64_t) {};
  std::uint64_t most_entries = max_entries;
};

// Compares a tree with its last index, and reads no file. `recorded` is what the journal has: files
// start with those of their extents.
Revision survey(Tree& tree, Index last, std::deque<IndexEntry> recorded, const SurveyRules& rules,
                FileFailures& failures, const Caller& caller);

// Throws if a disk that was mounted for the index that is to be replaced is not in the tree.
void require_disks_of(const Index& replaced, Tree& tree);

}  // namespace counterchain
