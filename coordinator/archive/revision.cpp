#include <fmt/core.h>

#include <algorithm>

#include "common/base/letters.hpp"
#include "coordinator/archive/scan.hpp"

namespace counterchain {

void Revision::settle(FileFailures& failures) {
  std::deque<IndexEntry>& entries = index.entries;
  for (const Change& change : to_read) {
    std::ranges::sort(entries[change.entry].extents, {}, &Extent::offset);
  }
  for (const Change& change : links) {
    IndexEntry& link = entries[change.entry];
    const IndexEntry& original = entries[change.original];
    if (failures.has(original.path)) {
      failures.add(link.path, fmt::format("{} is a hard link to {}, which was not stored",
                                          escaped_text(link.path), escaped_text(original.path)));
    } else {
      link.path = std::exchange(link, original).path;
    }
  }
  for (std::deque<Change>* changes : {&to_read, &links}) {
    for (const Change& change : std::exchange(*changes, {})) {
      if (IndexEntry& entry = entries[change.entry]; failures.has(entry.path)) {
        entry.path = std::exchange(entry, change.earlier ? *change.earlier : IndexEntry()).path;
        --files;
      } else {
        differs = true;
      }
    }
  }
  std::erase_if(entries, [](const IndexEntry& entry) { return entry.mode == 0; });
  index.forget_unused_packs();
}

}  // namespace counterchain
