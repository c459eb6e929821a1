#include "coordinator/archive/journal.hpp"

#include <fcntl.h>

#include "coordinator/engine/engine.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Journaling : public WithBox {
 protected:
  Journaling() { start(access.credentials); }

  // As a new run, after the last was killed.
  void start(const Credentials& to) {
    store.emplace(box, Store::Use::writing, access, caller);
    make_directory(box / unfinished_name);
    prepare_for_writing(*store);
    key = add_run(*store, to);
  }

  // It has its header and its size, which is all that a journal looks at.
  std::unique_ptr<NewPack> blank_pack(std::size_t size) const {
    auto pack = std::make_unique<NewPack>(box, key, SchemeNames(), default_segment_size, nullptr);
    Bytes bytes = pack->header().bytes;
    bytes.resize(bytes.size() + size);
    write_file(pack->temporary_path(), bytes);
    pack->take_sizes({.cells = {{.stored_length = static_cast<std::uint32_t>(size)}},
                      .stored_size = bytes.size()});
    return pack;
  }

  StoredPack record_files(std::deque<IndexEntry> files) {
    std::unique_ptr<NewPack> pack = blank_pack(files.size());
    const StoredPack stored = pack->stored();
    Journal journal(*store, key);
    journal.record(std::move(pack), head, std::move(files));
    journal.finish();
    return stored;
  }

  // Each file has one byte in the pack, from that offset.
  StoredPack record(const Strings& paths, std::uint64_t offset = 0) {
    std::deque<IndexEntry> files;
    for (std::uint32_t at = 0; const std::string& path : paths) {
      files.push_back(
          {.path = path, .mode = S_IFREG, .size = 9, .cells = {{offset, 1, 1, 5, at++, {1}}}});
    }
    return record_files(std::move(files));
  }

  fs::path path_of_record(const StoredPack& pack) const {
    return RecordName{pack.run, pack.name}.path_in(box);
  }

  Strings recorded(Index index = {}) {
    index.source = fs::canonical(source);
    store.emplace(box, Store::Use::writing, access, caller);
    return paths_of(read_journal(*store, index).files);
  }

  IndexHead head{.source = fs::canonical(source), .print_keys = Secret::random(print_keys_size)};
  std::optional<Store> store;
  RunKey key;
};

TEST_F(Journaling, ALaterRunGetsTheFilesInOrderWithTheirPacksAndKeys) {
  const std::array packs{record({"a/b", "big"}), record({"a.txt", "big"}, 1)};
  start(access.credentials);
  Index index{{.source = head.source, .packs = {{"committed"}}}};
  const Recorded found = read_journal(*store, index);
  ASSERT_THAT(paths_of(found.files), ElementsAre("a/b", "a.txt", "big", "big"));
  for (const IndexEntry& file : found.files) {
    const Cell& cell = file.cells.at(0);
    EXPECT_EQ(index.packs.at(cell.pack), packs.at(cell.offset));
    EXPECT_EQ(cell.pack_offset, file.path == "big" ? 1 : 0);
    EXPECT_EQ(cell.print, CellPrint{1});
  }
  EXPECT_TRUE(index.print_keys == head.print_keys);
  remove_records(*store, found.records);
  EXPECT_FALSE(fs::exists(box / unfinished_name));
}

TEST_F(Journaling, ARecordCountsOnlyIfItAndItsPackAreWhole) {
  record({"sound"});
  fs::remove(path_of(record({"pack is missing"}), box));
  const StoredPack short_pack = record({"pack is cut"});
  fs::resize_file(path_of(short_pack, box), short_pack.stored_size - 1);
  const fs::path swapped = path_of(record({"pack is swapped"}), box);
  fs::rename(blank_pack(1)->temporary_path(), swapped);
  fs::resize_file(path_of_record(record({"record is empty"})), 0);
  const fs::path cut = path_of_record(record({"record is cut"}));
  fs::resize_file(cut, fs::file_size(cut) - 1);
  fs::rename(path_of_record(record({"record is misnamed"})),
             path_of_record({std::string(24, '0'), key.id}));
  EXPECT_THAT(recorded(), ElementsAre("sound"));
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(Journaling, ACommittedPackIsNotTakenUpAgain) {
  const StoredPack committed = record({"old"});
  record({"new"});
  EXPECT_THAT(recorded({{.packs = {committed}}}), ElementsAre("new"));
  store.reset();
  add_snapshot({{.id = key.id.next()}}, access.credentials);
  EXPECT_THAT(recorded(), ElementsAre("new", "old"));
  fs::copy(snapshot_path(box, store->snapshots().all.at(0)), snapshot_path(box, key.id));
  EXPECT_THAT(recorded(), IsEmpty()) << "its own run has ended";
}

TEST_F(Journaling, ThatOfAnotherSourceOrUnderOtherFingerprintsIsOfNoUse) {
  record({"own"});
  head.source += "2";
  record({"other"});
  EXPECT_THAT(recorded({{.print_keys = head.print_keys}}), ElementsAre("own"));
  EXPECT_THAT(recorded({{.print_keys = Secret::random(print_keys_size)}}), IsEmpty());
}

TEST_F(Journaling, WhatAPublicKeyCouldHaveRecordedNeedsTrust) {
  start({.recipients = {access.credentials.keys[0].public_key()}});
  record({"planted"});
  EXPECT_THAT(recorded(), IsEmpty());
  access.trust_archive = true;
  EXPECT_THAT(recorded(), ElementsAre("planted"));
}

TEST_F(Journaling, AFreshStartGoesOnOnlyWithTheSameKeys) {
  put(source / "file", "x");
  IndexEntry file{.path = "file", .cells = {{0, 1, 1, 0, 0, {1}}}};
  file.take_status(File::open(source / "file", O_PATH).status());
  record_files({file});
  store.reset();
  fs::copy(box, scratch / "twin", fs::copy_options::recursive);
  Engine engine({.placement = {.threads = 1}});
  Keys keys{.loaded = access.credentials.keys};
  EXPECT_EQ(engine.archive(source, box, keys, {.force = true}).bytes_read, 0);
  keys.loaded.push_back(new_access().credentials.keys[0]);
  EXPECT_EQ(engine.archive(source, scratch / "twin", keys, {.force = true}).bytes_read, 1);
}

TEST_F(Journaling, APackThatCannotBeRecordedGoes) {
  fs::remove_all(box / unfinished_name);
  EXPECT_TRUE(fails(Failure::io, unfinished_name, [&] { record({"file"}); }));
  EXPECT_THAT(names_in(box / packs_name), IsEmpty());
}

TEST_F(Journaling, APackThatTheStorageHasCutGetsNoName) {
  std::unique_ptr<NewPack> pack = blank_pack(1);
  fs::resize_file(pack->temporary_path(), 5);
  EXPECT_TRUE(fails(Failure::io, "has kept 5 bytes", [&] { pack->put_in_place(); }));
  pack.reset();
  EXPECT_THAT(names_in(box / packs_name), IsEmpty());
}

}  // namespace
}  // namespace counterchain::test
