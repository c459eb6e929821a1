#include "tests/unit/archive/index_texts.hpp"

namespace counterchain::test {
namespace {

// With every kind of line.
constexpr std::string_view sample_index =
    R"(counterchain-snapshot 2 3fa94c1e00000007 6
run 1800000000 250 my%20host /home/me 0000abcd00000001
totals 4 1000 700 2
fingerprint-keys 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdeffedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210
pack 00112233445566778899aabb 100 600 0101010101010101010101010101010101010101010101010101010101010101 0000dcba00000002
directory . 0 755 1 2 3 4 5 0 77
directory d 0 2750 0 0 -1 999999999 -1 0 0
mount-point
file d/a%20b%25%0a 50 4644 1000 100 6 7 8 1 79
cell 0 30 0 5 9 000102030405060708090a0b0c0d0e0f
cell 40 10 0 90 10 -
attribute user.x %00%20%7f
symlink d/link 0 777 0 0 0 0 0 0 80
target ../far%20away
file d.txt 50 4644 1000 100 6 7 8 1 79
file lone 0 600 0 0 0 0 0 0 81
attribute user.last z
)";

std::string sample_keys() { return to_hex(index_from(sample_index).print_keys.view()); }

TEST(IndexText, EveryFieldOfTheHeadIsReadAsTheFormatSays) {
  const Index index = index_from(sample_index);
  EXPECT_EQ(std::tuple(index.id, index.lineage),
            std::tuple(RunId{7, 0x3fa94c1e}, RunId{1, 0xabcd}));
  EXPECT_EQ(std::tuple(index.time.tv_sec, index.time.tv_nsec, index.host, index.source),
            std::tuple(1'800'000'000, 250, "my host", "/home/me"));
  EXPECT_EQ(std::tuple(index.files, index.bytes, index.bytes_stored, index.files_failed),
            std::tuple(4, 1000, 700, 2));
  EXPECT_THAT(sample_index, HasSubstr("\nfingerprint-keys " + sample_keys() + "\n"));
  StoredPack pack{"00112233445566778899aabb", {2, 0xdcba}, 100, 600};
  pack.mac.fill(1);
  EXPECT_THAT(index.packs, ElementsAre(pack));
}

TEST(IndexText, EveryFieldOfAnEntryIsReadAndWrittenAsTheFormatSays) {
  Index index = index_from(sample_index);
  EXPECT_THAT(paths_of(index.entries), ElementsAre("", "d", "d/a b%\n", "d/link", "d.txt", "lone"));
  EXPECT_EQ(entry_in(index, "d").more(), Extras{.is_mount_point = true});
  EXPECT_EQ(entry_in(index, "d").stamp(), (FileStamp{0, -1, -1}));
  EXPECT_EQ(entry_in(index, "d/link").more().target, "../far away");
  const IndexEntry& file = index.entries[2];
  EXPECT_EQ(std::tuple(file.mode, file.owner, file.group, file.link, file.inode),
            std::tuple(S_IFREG | 04644U, 1000U, 100U, 1U, 79U));
  EXPECT_EQ(file.stamp(), (FileStamp{50, 6'000'000'007, 8}));
  const Cell frame{.offset = 0,
                   .length = 30,
                   .stored_length = 9,
                   .pack = 0,
                   .pack_offset = 5,
                   .print = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
  EXPECT_THAT(file.cells, ElementsAre(frame, Cell{40, 10, 10, 0, 90, no_print}));
  EXPECT_EQ(file.more().attributes, (Attributes{{"user.x", std::string("\0 \x7f", 3)}}));
  EXPECT_EQ(text_for(index), sample_index);
}

TEST(IndexText, WhatIsMissingIsAnEmptyWordOrADash) {
  const std::string text =
      "counterchain-snapshot 2 0000000000000000 0\n"
      "run 0 0   0000000000000000\n"
      "totals 0 0 0 0\n"
      "fingerprint-keys -\n";
  EXPECT_EQ(text_for({}), text);
  EXPECT_EQ(text_for(index_from(text)), text);
}

TEST(IndexText, HardLinksListTheirCellsOnceAndAreNumberedAfresh) {
  Index index = index_from(sample_index);
  EXPECT_EQ(entry_in(index, "d.txt").cells, index.entries[2].cells);
  entry_in(index, "d.txt").link = index.entries[2].link = UINT32_MAX;
  EXPECT_EQ(text_for(index), sample_index);
  // The other name is then the first.
  index.entries.erase(index.entries.begin() + 2);
  Index back = index_from(text_for(index));
  EXPECT_EQ(entry_in(back, "d.txt").cells.size(), 2);
}

TEST(IndexText, AnyBytesComeBack) {
  Index index;
  for (int code = 1; code < 256; ++code) {
    if (const std::string name{'x', static_cast<char>(code)}; code != '/') {
      const Extras extras{name, {{name, name + '\0'}, {"user.empty", ""}}};
      index.entries.push_back(
          {.path = name, .mode = S_IFLNK, .extras = std::make_shared<Extras>(extras)});
    }
  }
  index.host = index.source = std::string("\0 %\n\xff", 5);
  const Index back = index_from(text_for(index));
  EXPECT_EQ(std::tie(back.host, back.source), std::tie(index.host, index.source));
  ASSERT_EQ(paths_of(back.entries), paths_of(index.entries));
  for (std::size_t at = 0; at < back.entries.size(); ++at) {
    EXPECT_EQ(back.entries[at].more(), index.entries[at].more());
  }
}

TEST(IndexText, TheLongestLinesComeBackWhereverTheyFall) {
  const auto extras = std::make_shared<Extras>(
      Extras{.attributes = {{std::string(255, ' '), std::string(64 * kibibyte, ' ')}}});
  Index index;
  for (const char last : {'a', 'b', 'c'}) {
    index.entries.push_back(
        {.path = std::string(max_path_size - 1, '%') + last, .mode = S_IFREG, .extras = extras});
  }
  const Index back = index_from(text_for(index));
  EXPECT_TRUE(paths_of(back.entries) == paths_of(index.entries));
  EXPECT_TRUE(back.entries[2].more() == *extras);
  EXPECT_EQ(back.entries[0].extras, back.entries[2].extras) << "equal extras are shared";
}

TEST(IndexText, AHostileHeadIsRefused) {
  const std::string keys = sample_keys();
  expect_each_malformed(sample_index, IndexKind::snapshot,
                        {
                            {"counterchain-snapshot", "counterchain-journal"},
                            {"3fa94c1e", "3FA94C1E"},
                            {"3fa94c1e", "3fa94c1"},
                            {"07 6", "07 5"},
                            {"07 6", "07 7"},
                            {"run 18", "ran 18"},
                            {"run 18", "run -18"},
                            {"run 1800000000", "run 253402300800"},
                            {" 250 ", " 1000000000 "},
                            {"my%20host", "my host"},
                            {"totals 4 1000 700 2\n", ""},
                            {"700 2", "700"},
                            {"keys 0123", "keys 01"},
                            {"keys 0123", "keys 012g"},
                            // Its fingerprints would be under no key.
                            {keys, "-"},
                            {"pack 0011", "pack ../k"},
                            {" 100 600", " 0 600"},
                            {" 100 600", " 2151677953 600"},
                            {" 100 600", " 100 4611686018427387904"},
                            {" 0101", " 01"},
                            {" 0000dcba00000002", ""},
                            {"\npack", "\ntotals 0 0 0 0\npack"},
                        });
}

TEST(IndexText, AHostileEntryIsRefused) {
  const std::string too_long = "file " + std::string(max_path_size + 1, 'z');
  const std::string endless = "file " + std::string(mebibyte, 'z');
  expect_each_malformed(
      sample_index, IndexKind::snapshot,
      {
          // Paths that lead elsewhere, or lie under what is no directory.
          {"file lone", "file /lone"},
          {"file lone", "file z/../../lone"},
          {"d/link", "d/%2e%2e"},
          {"d/link", "d//link"},
          {"d/link", "d/link/"},
          {"file lone", "file lo%00ne"},
          {"file lone", "file ."},
          {"file d.txt", "file d/link/x"},
          {"file lone", "file d.txt/x"},
          {"file lone", "file missing/x"},
          {"file lone", too_long},
          {"file lone", endless},
          // Order.
          {"file lone", "file d.txt"},
          {"file lone", "file a"},
          {"directory . 0 755 1 2 3 4 5 0 77", "cell 0 1 0 0 1 -"},
          // Cells beyond their file or their pack.
          {"cell 40 10 0 90 10", "cell 41 10 0 90 10"},
          {"cell 40 10 0 90 10", "cell 40 10 0 91 10"},
          {"cell 40 10 0 90 10", "cell 40 10 1 90 10"},
          {"cell 40 10 0 90 10", "cell 29 10 0 90 10"},
          {"cell 40 10 0 90 10", "cell 40 0 0 90 0"},
          {"cell 40 10 0 90 10", "cell 40 10 0 90 0"},
          {"cell 40 10 0 90 10", "cell 40 10 0 80 11"},
          {"cell 40 10 0 90 10", "cell 40 10 0 4294967295 10"},
          {"cell 40 10 0 90 10", "cell 18446744073709551615 10 0 90 10"},
          {"cell 40 10 0 90 10 -", "extent 40 10 0 90"},
          {"lone 0 600 0 0 0 0 0 0 81", "lone 9000000 600 0 0 0 0 0 0 81\ncell 0 4194305 0 0 9 -"},
          {"0e0f\n", "0e\n"},
          // Types, and hard links to another type or size.
          {"file lone", "device lone"},
          {"directory d 0", "directory d 1"},
          {"-1 0 0\n", "-1 9 0\n"},
          {"0 0 80", "0 1 80"},
          {"d.txt 50", "d.txt 51"},
          {"target ../far%20away\n", ""},
          {"far%20away", "far%00away"},
          {"attribute user.last z", "target x"},
          {"attribute user.last z", "inode 1"},
          {"user.last", "user%00"},
          {"user.last", ""},
          // Numbers and words.
          {" 755", " 40755"},
          {" 755", " 758"},
          {"999999999", "1000000000"},
          {"755 1", "755 4294967296"},
          {"lone 0", "lone -1"},
          {"lone 0", "lone 9223372036854775808"},
          {"lone 0", "lone  0"},
          {" 77\n", " 77 78\n"},
          {" 77\n", "\n"},
          {"mount-point", "mount-point 1"},
          {"%7f", "%7"},
          {"%7f", "%zz"},
      });
}

TEST(IndexText, WhatIsAtALimitIsRead) {
  for (const Edit& edit :
       std::vector<Edit>{{"run 1800000000", "run 253402300799"},
                         {" 100 600", " 2151677952 600"},
                         {"lone 0", "lone 9223372036854775807"},
                         {"lone 0 600 0 0 0 0 0 0 81",
                          "lone 9000000 600 0 0 0 0 0 0 81\ncell 0 4194304 0 0 9 -"}}) {
    const std::string text = edited(sample_index, edit);
    EXPECT_EQ(text_for(index_from(text)), text);
  }
}

TEST(IndexText, ALaterVersionOrTooManyEntriesAreNoDamage) {
  EXPECT_TRUE(
      fails(Failure::usage, "upgrade", [] { index_from(edited(sample_index, {" 2 ", " 3 "})); }));
  EXPECT_TRUE(fails(Failure::usage, "too many entries: the limit is 10000000",
                    [] { index_from(edited(sample_index, {"07 6", "07 10000001"})); }));
}

TEST(IndexText, OneFilesAttributesCannotFillTheMemory) {
  const std::string line = "attribute user.a " + std::string(64 * kibibyte, 'a') + "\n";
  std::string text(sample_index);
  text.reserve(65 * mebibyte);
  while (text.size() < 64 * mebibyte) {
    text += line;
  }
  EXPECT_TRUE(fails(Failure::usage, "bytes of attributes", [&] { index_from(text); }));
}

TEST(IndexText, TheCellsOfEachHardLinkCountTowardTheLimit) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "it copies 4 GB";
#endif
  constexpr std::uint32_t cells = 10'000;
  Index index{{.packs = {{std::string(24, 'a'), {}, 1, 1}}}};
  for (std::uint64_t name = 0; name <= max_cells / cells; ++name) {
    index.entries.push_back(
        {.path = fmt::format("{:09}", name), .mode = S_IFREG, .link = 1, .size = cells});
  }
  for (std::uint32_t offset = 0; offset < cells; ++offset) {
    index.entries[0].cells.push_back({offset, 1, 1});
  }
  const std::string text = text_for(index);
  MemoryInput input(bytes_of(text));
  IndexReader reader(input, IndexKind::snapshot);
  for (std::size_t name = 1; name < index.entries.size(); ++name) {
    reader.next();
  }
  EXPECT_TRUE(fails(Failure::usage, "too many cells", [&] { reader.next(); }));
}

TEST(IndexText, ACutBeforeTheLastEntryHasEndedShows) {
  for (std::size_t size = 0; size < sample_index.rfind("attribute"); ++size) {
    EXPECT_TRUE(fails(Failure::damaged, "malformed", [&] {
      index_from(sample_index.substr(0, size));
    })) << size;
  }
}

TEST(IndexText, WhatSurvivesAChangedByteCanBeWrittenAgain) {
  for (std::size_t at = 0; at < sample_index.size(); ++at) {
    for (const char letter : {' ', '\n', '9'}) {
      std::string text(sample_index);
      text[at] = letter;
      try {
        text = text_for(index_from(text));
      } catch (const Error&) {
        continue;
      }
      EXPECT_EQ(text_for(index_from(text)), text);
    }
  }
}

TEST(IndexText, OnlyARecordMayLackItsDirectoriesOrItsOrder) {
  const Index files{{}, {{"c/d/e", S_IFREG}, {"a/b", S_IFREG}, {"a/b", S_IFREG}}};
  const std::string record = text_for(files, IndexKind::journal);
  EXPECT_THAT(record, testing::StartsWith("counterchain-journal 2 "));
  EXPECT_EQ(paths_of(index_from(record, IndexKind::journal).entries), paths_of(files.entries));
  EXPECT_TRUE(fails(Failure::damaged, "line 5", [&] { index_from(text_for(files)); }));
  expect_each_malformed(record, IndexKind::journal, {{"a/b", "../b"}});
}

}  // namespace
}  // namespace counterchain::test
