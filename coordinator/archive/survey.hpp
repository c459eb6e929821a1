#pragma once

#include "coordinator/archive/revision.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

struct SurveyRules {
  // It is left out of the tree.
  std::filesystem::path archive;
  std::vector<std::string> excludes{};
  // Drop what has left the tree.
  bool drops_missing = false;
  // Also what was on a disk that is not mounted.
  bool drops_missing_disks = false;
  // What is found will take the place of another archive.
  bool replaces_archive = false;
  std::uint64_t most_entries = max_entries;
  // Told how many have been found.
  std::function<void(std::uint64_t)> count_files{};
};

// Compares a tree with its last index, and reads no file. `recorded` is what the journal has: files
// start with those of their extents.
Revision survey(Tree& tree, Index last, std::deque<IndexEntry> recorded, const SurveyRules& rules,
                FileFailures& failures, const Caller& caller);

}  // namespace counterchain
