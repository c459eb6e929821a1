#pragma once

#include "common/format/header/settings.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

// The index that a run is making. Until it is settled, some of its entries are not whole.
struct Revision {
  struct Change {
    std::size_t entry;
    // What stays if this fails, less its path.
    std::unique_ptr<IndexEntry> earlier;
    // Of a hard link: the entry that it will be a copy of.
    std::size_t original = 0;
  };

  Index index;
  std::deque<Change> to_read{};
  std::deque<Change> links{};
  std::uint64_t bytes_to_read = 0;
  // Of the entries, all but directories.
  std::uint64_t files = 0;
  std::uint64_t files_unchanged = 0;
  // From the index that it started with.
  bool differs = false;

  void settle(FileFailures& failures);
};

struct ScanRules {
  // It is left out of the tree.
  fs::path archive;
  const Archiving& archiving;
  // What is found will take the place of another archive.
  bool replaces_archive = false;
  // Told how many have been found.
  std::function<void(std::uint64_t)> count_files = [](std::uint64_t) {};
  std::uint64_t most_entries = max_entries;
};

// Compares a tree with its last index, and reads no file. `recorded` is what the journal has: files
// start with those of their extents.
Revision scan(Tree& tree, Index last, std::deque<IndexEntry> recorded, const ScanRules& rules);

// Throws if a disk that was mounted for the index that is to be replaced is not in the tree.
void require_disks_of(const Index& replaced, Tree& tree);

}  // namespace counterchain
