#pragma once

#include "coordinator/archive/revision.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

struct ScanRules {
  // It is left out of the tree.
  fs::path archive;
  std::vector<std::string> exclude{};
  bool one_file_system = false;
  // What is not kept of the last index.
  bool drops_missing = false;
  bool drops_excluded = false;
  bool drops_missing_disks = false;
  bool drops_failed = false;
  // Whatever their stamps say.
  bool reads_all = false;
  // For each pack of the last index. The files that have cells there are read again.
  std::vector<bool> pack_is_lost{};
  // Told how many have been found.
  std::function<void(std::uint64_t)> count_files = [](std::uint64_t) {};
  std::uint64_t most_entries = max_entries;
};

Error too_many_cells();

// Compares a tree with its last index, and reads no file. `recorded` is what the journal has.
Revision scan(Tree& tree, Index last, std::deque<IndexEntry> recorded, const ScanRules& rules);

}  // namespace counterchain
