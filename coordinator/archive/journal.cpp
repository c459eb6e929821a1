#include "coordinator/archive/journal.hpp"

#include <unistd.h>

#include <algorithm>

#include <fcntl.h>
#include <set>
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/upkeep.hpp"
#include "coordinator/job/jobs.hpp"

namespace counterchain {

namespace {

void move_to_pack(IndexEntry& file, std::size_t pack) {
  for (Cell& cell : file.cells) {
    cell.pack = static_cast<std::uint32_t>(pack);
  }
}

// Nothing if it may be another's. One that a kill has cut off is empty.
std::optional<Index> read_record(Store& store, const RecordName& name) {
  const fs::path path = name.path_in(store.path());
  const auto is_ours = [&] {
    return store.is_open_to_the_keys_given({path, store.key_for_snapshot(name.run)}, name.run);
  };
  const auto has_header = [&] { return !read_header(*open_regular_file(path)).bytes.empty(); };
  const auto read = [&] {
    return IndexFile(path, store.key_for_snapshot(name.run), IndexKind::journal, store.caller())
        .reader.rest();
  };
  if (store.is_trusted(name.run) && or_nothing(is_ours)) {
    return or_nothing(read, store.caller());
  }
  return or_nothing(has_header) ? std::nullopt : std::optional(Index());
}

}  // namespace

fs::path RecordName::path_in(const fs::path& archive) const {
  return archive / unfinished_name / (run.text() + '.' + pack);
}

std::vector<RecordName> records_in(const fs::path& archive) {
  std::vector<RecordName> records;
  for (const std::string& name : names_in(archive / unfinished_name)) {
    const std::size_t dot = name.find('.');
    if (const std::optional<RunId> run = RunId::from_text(name.substr(0, dot));
        run && is_pack_name(name.substr(dot + 1))) {
      records.push_back({*run, name.substr(dot + 1)});
    }
  }
  // The newest first, since that is the likeliest to match.
  std::ranges::sort(records, std::greater(), &RecordName::run);
  return records;
}

void remove_records(const Store& store, const std::vector<RecordName>& records) {
  std::vector<fs::path> files(records.size());
  std::ranges::transform(records, files.begin(),
                         [&](const RecordName& record) { return record.path_in(store.path()); });
  remove_files(store, files);
  store.require_lease_lately();
  rmdir((store.path() / unfinished_name).c_str());
}

Recorded read_journal(Store& store, Index& index) {
  Recorded recorded;
  std::set<std::string> known;
  std::ranges::transform(index.packs, std::inserter(known, known.end()), &StoredPack::name);
  for (const RecordName& name : records_in(store.path())) {
    std::optional<Index> found = read_record(store, name);
    if (!found || (!found->source.empty() && found->source != index.source)) {
      continue;
    }
    Index& record = *found;
    recorded.records.push_back(name);
    if (index.print_keys.empty()) {
      index.print_keys = record.print_keys;
    }
    // A snapshot with its run's ID has either got its pack, or has no use for it.
    if (record.print_keys != index.print_keys || record.packs.size() != 1 ||
        record.packs[0].name != name.pack || !store.has_pack(record.packs[0]) ||
        store.snapshots().has(name.run) || !known.insert(name.pack).second) {
      continue;
    }
    for (IndexEntry& file : record.entries) {
      move_to_pack(file, index.packs.size());
      recorded.files.push_back(std::move(file));
    }
    index.packs.push_back(record.packs[0]);
  }
  // Without the memory that a stable sort would take.
  std::ranges::sort(recorded.files, [](const IndexEntry& a, const IndexEntry& b) {
    const auto pack_of = [](const IndexEntry& file) {
      return file.cells.empty() ? 0 : file.cells[0].pack;
    };
    return a.path == b.path ? pack_of(a) < pack_of(b) : comes_before(a.path, b.path);
  });
  return recorded;
}

void Journal::record(std::unique_ptr<NewPack> pack, const IndexHead& run,
                     std::deque<IndexEntry> files) {
  constexpr std::size_t most_at_once = 8;
  wait_until_fewer_than(most_at_once);
  store_.require_lease_lately();
  for (IndexEntry& file : files) {
    move_to_pack(file, 0);
  }
  Index record{{.id = key_.id,
                .time = run.time,
                .host = run.host,
                .source = run.source,
                .print_keys = run.print_keys,
                .packs = {pack->stored()}},
               std::move(files)};
  auto write = [this, &pack = *pack, record = std::move(record)]() mutable {
    pack.put_in_place();
    const fs::path path = RecordName{key_.id, pack.stored().name}.path_in(store_.path());
    // Without its record it would only take up room, and the disk may be full.
    std::array removals{Cleanup::remove(nullptr, path_of(pack.stored(), store_.path())),
                        Cleanup::remove(nullptr, path)};
    // It is not synced: if it is lost, its pack is only made again.
    File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path);
    if (file.descriptor() < 0) {
      throw_system_error("cannot create " + path.string());
    }
    seal_content(header_for_run(store_, key_), compressed([&](const WriteBytes& text) {
                   write_index(std::exchange(record, {}), IndexKind::journal, text);
                 }),
                 [&](std::uint64_t offset, ByteView bytes) { file.write(bytes, offset); });
    file.close();
    std::ranges::for_each(removals, &Cleanup::cancel);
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
      store_.caller().pulse();
    }
    done.get();
  }
}

}  // namespace counterchain
