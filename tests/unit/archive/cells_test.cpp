#include "tests/unit/archive/with_source.hpp"

namespace counterchain::test {
namespace {

// Which cells an update has to store.
class Cells : public WithSource {
 protected:
  static constexpr std::uint64_t cell = least_cell_size;

  Cells() {
    put(source / "file", text);
    update();
  }

  std::uint64_t bytes_stored_by(const ScanRules& rules = {.drops_missing = true}) {
    update(rules);
    for (const IndexEntry& entry : last.entries) {
      if (entry.size != 0 && fs::exists(source / entry.path)) {
        EXPECT_TRUE(stored_text_of(entry.path) == text_in(source / entry.path)) << entry.path;
      }
    }
    return bytes_stored;
  }

  // Of a file that has data in its first 4 MiB, and then a hole up to that size.
  std::uint64_t cell_size_at(const std::string& name, std::uint64_t size) {
    if (!fs::exists(source / name)) {
      put(source / name, std::string(max_cell_size, 'h'));
    }
    fs::resize_file(source / name, size);
    update();
    return entry_in(last, name).cells.at(0).length;
  }

  std::string text{text_of(seeded_bytes(2 * cell + 100, 1))};
};

TEST_F(Cells, AnEditOrAnAppendCostsThoseThatItTouches) {
  write_into("file", cell + 5, "edit");
  entry_in(last, "file").unsettle();
  EXPECT_EQ(bytes_stored_by(), cell);
  write_into("file", text.size(), "more");
  EXPECT_EQ(bytes_stored_by(), 104);
  fs::resize_file(source / "file", 2 * cell);
  EXPECT_EQ(bytes_stored_by(), 0);
}

TEST_F(Cells, AChmodOrANewHardLinkCostsNone) {
  fs::permissions(source / "file", fs::perms(0601));
  EXPECT_EQ(bytes_stored_by(), 0);
  EXPECT_EQ(entry_in(last, "file").mode, S_IFREG | 0601);
  for (const char* name : {"later name", "a first name"}) {
    fs::create_hard_link(source / "file", source / name);
    EXPECT_EQ(bytes_stored_by(), 0) << name;
  }
}

TEST_F(Cells, ARenameCostsNoneWhetherOrNotTheOldNameIsKept) {
  fs::rename(source / "file", source / "earlier");
  EXPECT_EQ(bytes_stored_by(), 0);
  fs::rename(source / "earlier", source / "later");
  EXPECT_EQ(bytes_stored_by({}), 0);
  EXPECT_THAT(paths_of(last.entries), ElementsAre("", "earlier", "later"));
}

TEST_F(Cells, TwoFilesThatSwapNamesCostNone) {
  put(source / "other", "other");
  update();
  fs::rename(source / "file", scratch / "aside");
  fs::rename(source / "other", source / "file");
  fs::rename(scratch / "aside", source / "other");
  EXPECT_EQ(bytes_stored_by(), 0);
}

TEST_F(Cells, ALogThatWasWrittenToAndRotatedCostsItsEnd) {
  write_into("file", text.size(), "more");
  fs::rename(source / "file", source / "file.1");
  put(source / "file", "new");
  EXPECT_EQ(bytes_stored_by(), 104 + 3);
}

TEST_F(Cells, AFileThatIsSavedUnderANewInodeKeepsThoseOfItsPath) {
  put(scratch / "saved", text + "more");
  fs::rename(scratch / "saved", source / "file");
  EXPECT_EQ(bytes_stored_by(), 104);
}

TEST_F(Cells, TheFingerprintsDecideAgainstAWrongHint) {
  const fs::file_time_type modified = fs::last_write_time(source / "file");
  write_into("file", 0, "edit");
  fs::last_write_time(source / "file", modified);
  fs::rename(source / "file", source / "moved");
  EXPECT_EQ(bytes_stored_by(), cell);
}

TEST_F(Cells, NoHintLeadsToALostPack) {
  fs::rename(source / "file", source / "moved");
  fs::remove(path_of(last.packs.at(0), box));
  EXPECT_EQ(bytes_stored_by({.drops_missing = true, .pack_is_lost = {true}}), text.size());
}

TEST_F(Cells, ThoseWithoutFingerprintsAreStoredAgainOnceTheirFileChanges) {
  for (Cell& each : entry_in(last, "file").cells) {
    each.print = no_print;
  }
  EXPECT_EQ(bytes_stored_by(), 0);
  write_into("file", text.size(), "more");
  EXPECT_EQ(bytes_stored_by(), text.size() + 4);
}

TEST_F(Cells, TheirSizeIsChosenWhenAFileIsFirstStored) {
  if (!shows_holes()) {
    GTEST_SKIP() << "this file system shows no holes";
  }
  constexpr std::uint64_t gibibyte = 1024 * mebibyte;
  EXPECT_EQ(cell_size_at("a", gibibyte), cell);
  EXPECT_EQ(cell_size_at("b", gibibyte + 1), 2 * cell);
  EXPECT_EQ(cell_size_at("c", 100 * gibibyte), max_cell_size);
  EXPECT_EQ(cell_size_at("a", 100 * gibibyte), cell);
  EXPECT_EQ(cell_size_at("b", max_cell_size), 2 * cell);
  EXPECT_EQ(bytes_stored, 0);
}

}  // namespace
}  // namespace counterchain::test
