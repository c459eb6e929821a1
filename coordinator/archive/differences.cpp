#include "coordinator/archive/differences.hpp"

#include <algorithm>

namespace counterchain {
namespace {

std::vector<std::string> what_differs(const IndexEntry& before, const IndexEntry& after,
                                      const HaveSameContent& have_same_content) {
  if (before.type() != after.type()) {
    return {"type"};
  }
  std::vector<std::string> what;
  for (const auto& [name, differs] :
       {std::pair("content", S_ISREG(before.mode) &&
                                 (before.size != after.size || !have_same_content(before, after))),
        {"target", before.more().target != after.more().target},
        {"mode", before.mode != after.mode},
        {"owner", before.owner != after.owner || before.group != after.group},
        {"attributes", before.more().attributes != after.more().attributes}}) {
    if (differs) {
      what.emplace_back(name);
    }
  }
  return what;
}

// The root is no member.
std::optional<IndexEntry> next_member_of(const Entries& entries) {
  std::optional<IndexEntry> entry = entries();
  return entry && entry->path.empty() ? entries() : entry;
}

}  // namespace

Entries entries_of(const Index& index) {
  return [&index, next = std::size_t{0}]() mutable {
    return next < index.entries.size() ? std::optional(index.entries[next++]) : std::nullopt;
  };
}

void compare_entries(const Entries& before, const Entries& after,
                     const HaveSameContent& have_same_content,
                     const std::function<void(const ArchiveChange&)>& visit) {
  std::optional<IndexEntry> old = next_member_of(before);
  std::optional<IndexEntry> fresh = next_member_of(after);
  while (old || fresh) {
    if (old && fresh && old->path == fresh->path) {
      if (auto what = what_differs(*old, *fresh, have_same_content); !what.empty()) {
        visit({old->path, "changed", std::move(what)});
      }
      old = before();
      fresh = after();
    } else if (old && (!fresh || comes_before(old->path, fresh->path))) {
      visit({old->path, "removed"});
      old = before();
    } else if (fresh) {
      visit({fresh->path, "added"});
      fresh = after();
    }
  }
}

bool lie_alike(const IndexEntry& one, const IndexHead& its_index, const IndexEntry& other,
               const IndexHead& other_index) {
  return std::ranges::equal(one.cells, other.cells, [&](const Cell& a, const Cell& b) {
    return a.offset == b.offset && a.length == b.length && a.stored_length == b.stored_length &&
           a.pack_offset == b.pack_offset && its_index.packs[a.pack] == other_index.packs[b.pack];
  });
}

}  // namespace counterchain
