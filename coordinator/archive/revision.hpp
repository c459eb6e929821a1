#pragma once

#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index.hpp"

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

}  // namespace counterchain
