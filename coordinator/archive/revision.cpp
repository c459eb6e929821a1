#include "coordinator/archive/revision.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/letters.hpp"

namespace counterchain {

void Revision::find_moved_files() {
  std::vector<std::pair<Identity, Change*>> wanted;
  for (Change& change : to_read) {
    const IndexEntry& file = index.entries[change.entry];
    if (file.size != 0 && change.likely.empty() &&
        (!change.earlier || change.earlier->inode != file.inode)) {
      wanted.emplace_back(Identity(file), &change);
    }
  }
  std::ranges::sort(wanted);
  const auto offer = [&](const Identity& old, const std::vector<Cell>& cells) {
    if (cells.empty()) {
      return;
    }
    // One that has also been written to, as a rotated log has, shows only by its inode.
    const auto same = std::ranges::lower_bound(wanted, std::pair<Identity, Change*>(old, nullptr));
    const auto like = std::ranges::lower_bound(wanted, old.inode, {},
                                               [](const auto& each) { return each.first.inode; });
    if (same != wanted.end() && same->first == old) {
      same->second->likely = cells;
    } else if (like != wanted.end() && like->first.inode == old.inode && !like->second->earlier &&
               like->second->likely.empty()) {
      like->second->likely = cells;
    }
  };
  for (; !departed.empty(); departed.pop_front()) {
    offer(departed.front().first, departed.front().second);
  }
  if (wanted.empty()) {
    return;
  }
  for (const IndexEntry& entry : index.entries) {
    offer(Identity(entry), entry.cells);
  }
  for (const std::deque<Change>* changes : {&to_read, &links}) {
    for (const Change& change : *changes) {
      if (change.earlier) {
        offer(Identity(*change.earlier), change.earlier->cells);
      }
    }
  }
}

void Revision::note_stored(Change& change) {
  const IndexEntry& file = index.entries[change.entry];
  if (const std::unique_ptr<IndexEntry> earlier = std::move(change.earlier)) {
    earlier->changed_nanoseconds = file.changed_nanoseconds;
    files_unchanged += earlier->has_status_of(file) && earlier->cells == file.cells &&
                               earlier->more() == file.more()
                           ? 1
                           : 0;
  }
  std::vector<Cell>().swap(change.likely);
  change.outcome = Outcome::stored;
}

void Revision::note_vanished(Change& change) {
  change.outcome = Outcome::vanished;
  part_from_links(change);
}

void Revision::part_from_links(const Change& change) {
  const std::uint32_t number = std::exchange(index.entries[change.entry].link, 0);
  if (number == 0) {
    return;
  }
  if (links_by_original.empty()) {
    for (std::size_t place = 0; place < links.size(); ++place) {
      links_by_original.emplace(links[place].original, place);
    }
  }
  std::optional<std::uint32_t> heir;
  while (auto found = links_by_original.extract(change.entry)) {
    Change& link = links[found.mapped()];
    if (heir) {
      found.key() = link.original = *heir;
      links_by_original.insert(std::move(found));
      continue;
    }
    heir = link.entry;
    index.entries[link.entry].link = number;
    to_read.push_back(
        {.entry = link.entry, .earlier = std::move(link.earlier), .likely = change.likely});
    // It is no link any more.
    link.outcome = Outcome::stored;
  }
}

void Revision::settle(FileFailures& failures) {
  std::deque<IndexEntry>& entries = index.entries;
  for (Change& change : links) {
    IndexEntry& link = entries[change.entry];
    const IndexEntry& original = entries[change.original];
    if (change.outcome != Outcome::open) {
      continue;
    }
    if (failures.has(original.path)) {
      failures.add(link.path, fmt::format("{} is a hard link to {}, which was not stored",
                                          escaped_text(link.path), escaped_text(original.path)));
    } else {
      link.path = std::exchange(link, original).path;
      note_stored(change);
    }
  }
  for (std::deque<Change>* changes : {&to_read, &links}) {
    for (const Change& change : std::exchange(*changes, {})) {
      if (change.outcome == Outcome::stored) {
        continue;
      }
      const bool keeps =
          change.earlier && !(change.outcome == Outcome::vanished ? drops_missing : drops_failed);
      IndexEntry& entry = entries[change.entry];
      entry.path = std::exchange(entry, keeps ? *change.earlier : IndexEntry()).path;
      entry.unsettle();
      --files;
      files_removed += change.earlier && !keeps ? 1 : 0;
    }
  }
  std::erase_if(entries, [](const IndexEntry& entry) { return entry.mode == 0; });
  index.forget_unused_packs();
}

}  // namespace counterchain
