#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Journaling : public WithBox {
 protected:
  Journaling() { start({}, access); }

  // As a new run, after the last was killed.
  void start(const Archiving& archiving, const Access& with) {
    store.emplace(box, Store::Use::writing, caller);
    store->take_up(archiving, with);
    store->open_journal({});
  }

  // Each file has one byte in the pack, from that offset.
  StoredPack record(const Strings& paths, std::uint64_t offset = 0) {
    std::deque<IndexEntry> files;
    for (const std::string& path : paths) {
      files.push_back(
          {.path = path, .mode = S_IFREG, .size = 9, .extents = {{{offset, 1}, 0, files.size()}}});
    }
    std::unique_ptr<NewPack> pack = blank_pack(*store, paths.size());
    const StoredPack stored = pack->stored();
    Journal journal(*store, caller);
    journal.record(std::move(pack), std::move(files));
    journal.finish();
    return stored;
  }

  Strings recorded(Index index = {}) const {
    return paths_of(Journal(*store, caller).read_into(index));
  }

  std::optional<Store> store;
};

TEST_F(Journaling, ALaterRunGetsTheFilesInOrderWithTheirPacks) {
  const std::array packs{record({"a/b", "big"}), record({"a.txt", "big"}, 1)};
  start({}, access);
  Index index{.packs = {{"committed"}}};
  const std::deque<IndexEntry> files = Journal(*store, caller).read_into(index);
  ASSERT_THAT(paths_of(files), ElementsAre("a/b", "a.txt", "big", "big"));
  for (const IndexEntry& file : files) {
    const Extent& extent = file.extents.at(0);
    EXPECT_EQ(index.packs.at(extent.pack).name, packs.at(extent.offset).name);
    EXPECT_EQ(index.packs.at(extent.pack).mac, packs.at(extent.offset).mac);
    EXPECT_EQ(extent.pack_offset, file.path == "big" ? 1 : 0);
  }
}

TEST_F(Journaling, ARecordCountsOnlyIfItAndItsPackAreWhole) {
  record({"sound"});
  fs::remove(path_of(record({"pack is missing"}), box));
  fs::resize_file(path_of(record({"pack is cut"}), box), 5);
  const fs::path journal = box / journal_name;
  fs::resize_file(journal / record({"record is empty"}).name, 0);
  const fs::path cut = journal / record({"record is cut"}).name;
  fs::resize_file(cut, fs::file_size(cut) - 1);
  fs::rename(journal / record({"record is misnamed"}).name, journal / std::string(32, '0'));
  EXPECT_THAT(recorded(), ElementsAre("sound"));
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(Journaling, ACommittedPackIsNotTakenUpAgain) {
  const StoredPack committed = record({"old"});
  record({"new"});
  EXPECT_THAT(recorded({.packs = {committed}}), ElementsAre("new"));
}

TEST_F(Journaling, AFreshStartGoesOnOnlyWithTheSameKeys) {
  record({"file"});
  start({.force = true}, access);
  EXPECT_THAT(recorded(), ElementsAre("file"));
  Access wider = access;
  wider.credentials.keys.push_back(new_access().credentials.keys[0]);
  for (const Access& other : {wider, access}) {
    start({.force = true}, other);
    EXPECT_THAT(recorded(), IsEmpty());
    EXPECT_THAT(names_in(box / packs_name), IsEmpty());
    record({"file"});
  }
}

TEST_F(Journaling, APackThatCannotBeRecordedGoes) {
  std::unique_ptr<NewPack> pack = blank_pack(*store, 1);
  fs::remove_all(box / journal_name);
  Journal journal(*store, caller);
  EXPECT_TRUE(fails(Failure::io, "journal", [&] {
    journal.record(std::move(pack), {});
    journal.finish();
  }));
  EXPECT_THAT(names_in(box / packs_name), IsEmpty());
}

TEST_F(Journaling, APackThatTheStorageHasCutGetsNoName) {
  std::unique_ptr<NewPack> pack = blank_pack(*store, 1);
  fs::resize_file(pack->temporary_path(), 5);
  EXPECT_TRUE(fails(Failure::io, "has kept 5 bytes", [&] { pack->put_in_place(); }));
  pack.reset();
  EXPECT_THAT(names_in(box / packs_name), IsEmpty());
}

}  // namespace
}  // namespace counterchain::test
