#include "tests/unit/archive/index_texts.hpp"

namespace counterchain::test {
namespace {

// With every kind of line.
constexpr std::string_view old_index =
    R"(counterchain-archive 1 7 6
pack 00112233445566778899aabbccddeeff 100 600 0101010101010101010101010101010101010101010101010101010101010101
directory . 0 755 1 2 3 4 5 0
inode 77
directory d 0 2750 0 0 -1 999999999 -5 0
attribute counterchain.mount-point 1
file d/a%20b%25%0a 50 4644 1000 100 6 7 8 3
extent 0 10 0 0
extent 40 10 0 90
attribute user.x %00%20
symlink d/link 0 777 0 0 0 0 0 0
target ../far%20away
file d.txt 50 4644 1000 100 6 7 8 3
extent 0 10 0 0
extent 40 10 0 90
file lone 0 600 0 0 0 0 0 0
attribute counterchain.inode 78
)";

TEST(FormatOneText, EveryFieldIsReadAsTheFormatSays) {
  MemoryInput input(bytes_of(old_index));
  IndexReader reader(input, IndexKind::format_one);
  EXPECT_EQ(reader.generation(), 7);
  Index index = reader.rest();
  EXPECT_THAT(paths_of(index.entries), ElementsAre("", "d", "d/a b%\n", "d/link", "d.txt", "lone"));
  const StoredPack& pack = index.packs.at(0);
  EXPECT_EQ(std::tuple(pack.size, pack.stored_size, pack.run), std::tuple(100, 600, format_one_id));
  EXPECT_EQ(entry_in(index, "").inode, 77);
  EXPECT_EQ(entry_in(index, "lone").inode, 78);
  EXPECT_EQ(entry_in(index, "lone").more(), Extras());
  EXPECT_EQ(entry_in(index, "d").more(), Extras{.is_mount_point = true});
  EXPECT_EQ(entry_in(index, "d/link").more().target, "../far away");
  const IndexEntry& file = index.entries[2];
  EXPECT_EQ(std::tuple(file.mode, file.owner, file.group, file.link, file.inode),
            std::tuple(S_IFREG | 04644U, 1000U, 100U, 3U, 0U));
  EXPECT_EQ(file.stamp(), (FileStamp{50, 6'000'000'007, 8}));
  EXPECT_THAT(file.cells, ElementsAre(Cell{0, 10, 10, 0, 0}, Cell{40, 10, 10, 0, 90}));
  EXPECT_EQ(entry_in(index, "d.txt").cells, file.cells);
  EXPECT_EQ(file.more().attributes, (Attributes{{"user.x", std::string("\0 ", 2)}}));
}

TEST(FormatOneText, ALongExtentBecomesCellsThatASnapshotCanList) {
  const std::string text = edited(
      edited(old_index, {" 100 600", " 10000000 10001000"}),
      {"lone 0 600 0 0 0 0 0 0\n", "lone 9000000 600 0 0 0 0 0 0\nextent 1000 8999000 0 100\n"});
  Index index = index_from(text_for(index_from(text, IndexKind::format_one)));
  EXPECT_THAT(entry_in(index, "lone").cells,
              ElementsAre(Cell{1000, 4'193'304, 4'193'304, 0, 100},
                          Cell{4'194'304, 4'194'304, 4'194'304, 0, 4'193'404},
                          Cell{8'388'608, 611'392, 611'392, 0, 8'387'708}));
}

TEST(FormatOneText, WhatIsHostileIsRefused) {
  expect_each_malformed(old_index, IndexKind::format_one,
                        {
                            {"file lone", "file z/../../lone"},
                            {"file d.txt", "file d/link/x"},
                            {"directory . 0 755 1 2 3 4 5 0\n", "extent 0 1 0 0\n"},
                            {"extent 40 10 0 90", "extent 41 10 0 90"},
                            {"extent 40 10 0 90", "extent 40 10 0 91"},
                            {"extent 40 10 0 90", "extent 40 10 1 90"},
                            {"extent 40 10 0 90", "extent 9 10 0 90"},
                            {"extent 40 10 0 90", "extent 40 0 0 90"},
                            {"extent 40 10 0 90", "extent 40 10 0 4294967296"},
                            {"extent 40 10 0 90", "extent 40 4294967306 0 90"},
                            {"extent 40 10 0 90", "extent 18446744073709551615 10 0 90"},
                            {"extent 40 10 0 90", "cell 40 10 0 90 10 -"},
                            {"inode 77", "inode 77 78"},
                            {"inode 77", "inode"},
                            {"inode 77", "mount-point"},
                            {"1 7 6", "1 7 5"},
                            {"1 7 6", "1 7 7"},
                            {"counterchain-archive", "counterchain-snapshot"},
                        });
  EXPECT_TRUE(fails(Failure::usage, "upgrade", [] {
    index_from(edited(old_index, {"1 7 6", "2 7 6"}), IndexKind::format_one);
  }));
}

}  // namespace
}  // namespace counterchain::test
