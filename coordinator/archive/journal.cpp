#include "coordinator/archive/journal.hpp"

#include <algorithm>

namespace counterchain {

std::deque<IndexEntry> Journal::read_into(Index& index) const {
  std::deque<IndexEntry> files;
  const fs::path folder = store_.path() / journal_name;
  for (const std::string& name : pack_names_in(folder, index.packs)) {
    const auto read = [&] {
      return read_index(*InnerFile(folder / name, store_.key().index).plaintext, IndexKind::journal,
                        caller_);
    };
    // It may have been cut off, or be from a run with other keys.
    Index record = or_nothing(read, caller_);
    if (record.packs.size() != 1 || record.packs[0].name != name ||
        !is_in_place(record.packs[0], store_.path())) {
      continue;
    }
    for (IndexEntry& file : record.entries) {
      for (Extent& extent : file.extents) {
        extent.pack = index.packs.size();
      }
      files.push_back(std::move(file));
    }
    index.packs.push_back(record.packs[0]);
  }
  std::ranges::sort(files, comes_before, &IndexEntry::path);
  return files;
}

void Journal::record(std::unique_ptr<NewPack> pack, std::deque<IndexEntry> files) {
  constexpr std::size_t most_at_once = 8;
  wait_until_fewer_than(most_at_once);
  auto write = [this, &pack = *pack, files = std::move(files)]() mutable {
    pack.put_in_place();
    // Without its record it would only take up room, and the disk may be full.
    Cleanup removal = Cleanup::remove(nullptr, path_of(pack.stored(), store_.path()));
    // It is not synced: if it is lost, its pack is only made again.
    File file = create_file(store_.path() / journal_name / pack.stored().name);
    store_.key().seal_index(
        {0, {pack.stored()}, std::move(files)}, IndexKind::journal,
        [&](std::uint64_t offset, ByteView bytes) { file.write(bytes, offset); });
    file.close();
    removal.cancel();
  };
  recordings_.push_back({std::move(pack), std::async(std::move(write))});
}

void Journal::wait_until_fewer_than(std::size_t count) {
  for (; !recordings_.empty(); recordings_.pop_front()) {
    std::future<void>& done = recordings_.front().done;
    const bool must_wait = recordings_.size() >= count;
    while (done.wait_for(std::chrono::duration<double>(must_wait ? pulse_seconds : 0)) ==
           std::future_status::timeout) {
      if (!must_wait) {
        return;
      }
      caller_.pulse();
    }
    done.get();
  }
}

}  // namespace counterchain
