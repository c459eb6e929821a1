#pragma once

#include "coordinator/archive/index.hpp"
#include "coordinator/engine/engine.hpp"

namespace counterchain {

inline ArchiveEntry listed(const IndexEntry& entry) {
  return {entry.path,     std::string(entry.type()),
          entry.size,     entry.mode & ALLPERMS,
          entry.owner,    entry.group,
          entry.modified, entry.more().target};
}

// Those members and all that lies in them, or with none, everything. The root is left out.
inline void list_members(const Index& index, const std::vector<std::string>& members,
                         const std::function<void(const ArchiveEntry&)>& visit) {
  for (const Range& range : index.ranges_of(members)) {
    for (std::size_t at = range.offset; at < range.end(); ++at) {
      if (const IndexEntry& entry = index.entries[at]; !entry.path.empty()) {
        visit(listed(entry));
      }
    }
  }
}

}  // namespace counterchain
