#include "coordinator/archive/index_text.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

std::string text_for(const Index& index, IndexKind kind = IndexKind::archive) {
  std::string text;
  write_index(index, kind, [&](ByteView more) { text += text_of(more); });
  return text;
}

Index index_from(std::string_view text, IndexKind kind = IndexKind::archive) {
  MemoryInput input(bytes_of(text));
  return read_index(input, kind);
}

// Those that end in a slash are directories.
Index index_with(const Strings& paths) {
  Index index;
  for (const std::string& path : paths) {
    const mode_t type = path.ends_with('/') ? S_IFDIR : S_IFREG;
    index.entries.push_back({normal_path(path), type});
  }
  return index;
}

// With every kind of line.
constexpr std::string_view sample_index =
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
file lone 0 600 0 0 0 0 0 0
attribute counterchain.inode 78
)";

std::string sample_with(std::string_view from, std::string_view to) {
  std::string text(sample_index);
  return text.replace(text.find(from), from.size(), to);
}

TEST(IndexText, EveryFieldIsReadAndWrittenAsTheFormatSays) {
  Index index = index_from(sample_index);
  EXPECT_EQ(index.generation, 7);
  EXPECT_THAT(paths_of(index.entries), ElementsAre("", "d", "d/a b%\n", "d/link", "d.txt", "lone"));
  EXPECT_EQ(index.packs.at(0).size, 100);
  EXPECT_EQ(index.packs.at(0).stored_size, 600);
  EXPECT_EQ(entry_in(index, "").inode(), 77);
  EXPECT_EQ(entry_in(index, "lone").inode(), 78);
  EXPECT_TRUE(entry_in(index, "d").more().is_mount_point);
  EXPECT_THAT(entry_in(index, "d").more().attributes, IsEmpty());
  EXPECT_EQ(entry_in(index, "d/link").more().target, "../far away");
  const IndexEntry& file = index.entries[2];
  EXPECT_EQ(std::tuple(file.mode, file.owner, file.group, file.link),
            std::tuple(S_IFREG | 04644U, 1000U, 100U, 3U));
  EXPECT_EQ(file.stamp(), (FileStamp{50, 6'000'000'007, 8}));
  EXPECT_EQ(file.extents.at(1).offset, 40);
  EXPECT_EQ(file.extents.at(1).pack_offset, 90);
  EXPECT_EQ(file.more().attributes, (Attributes{{"user.x", std::string("\0 ", 2)}}));
  EXPECT_EQ(text_for(index), sample_index);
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
  const Index back = index_from(text_for(index));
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

TEST(IndexText, WhatIsHostileIsRefused) {
  const std::string too_long = "file " + std::string(max_path_size + 1, 'z');
  const std::string endless = "file " + std::string(mebibyte, 'z');
  const std::vector<std::pair<std::string_view, std::string_view>> edits{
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
      {"pack 0011", "pack ../k"},
      // Order.
      {"file lone", "file d.txt"},
      {"file lone", "file a"},
      {"directory . 0 755 1 2 3 4 5 0\n", "extent 0 1 0 0\n"},
      // Extents beyond their file or their pack.
      {"extent 40 10 0 90", "extent 41 10 0 90"},
      {"extent 40 10 0 90", "extent 40 10 0 91"},
      {"extent 40 10 0 90", "extent 40 10 1 90"},
      {"extent 40 10 0 90", "extent 9 10 0 90"},
      {"extent 40 10 0 90", "extent 40 0 0 90"},
      {"extent 40 10 0 90", "extent 40 10 0 18446744073709551615"},
      {"extent 40 10 0 90", "extent 18446744073709551615 10 0 90"},
      {" 100 600", " 0 600"},
      {" 100 600", " 99999999999 600"},
      // Types.
      {"file lone", "device lone"},
      {"directory d 0", "directory d 1"},
      {"-5 0", "-5 9"},
      {"777 0 0 0 0 0 0", "777 0 0 0 0 0 3"},
      {"target ../far%20away\n", ""},
      {"far%20away", "far%00away"},
      {"attribute user.x %00%20", "target x"},
      {"attribute user.x %00%20", "inode 1"},
      // Numbers and words.
      {" 755", " 40755"},
      {" 755", " 758"},
      {"999999999", "1000000000"},
      {"755 1", "755 4294967296"},
      {"lone 0", "lone -1"},
      {"lone 0", "lone  0"},
      {"inode 77", "inode 77 78"},
      {"inode 77", "inode"},
      {"%00%20", "%00%2"},
      {"%00%20", "%00%zz"},
      {" 0101", " 01"},
      {"1 7 6", "1 7 5"},
      {"1 7 6", "1 7 7"},
      {"counterchain-archive", "counterchain-journal"},
  };
  for (const auto& edit : edits) {
    const std::string text = sample_with(edit.first, edit.second);
    EXPECT_TRUE(fails(Failure::damaged, "malformed at line", [&] { index_from(text); }))
        << edit.second.substr(0, 60);
  }
}

TEST(IndexText, ALaterVersionOrTooManyEntriesAreNoDamage) {
  EXPECT_TRUE(fails(Failure::usage, "upgrade", [] { index_from(sample_with("1 7 6", "2 7 6")); }));
  EXPECT_TRUE(fails(Failure::usage, "the limit is",
                    [] { index_from(sample_with("1 7 6", "1 7 10000001")); }));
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

TEST(IndexText, OnlyARecordMayLackItsDirectories) {
  const Index files = index_with({"a/b", "c/d/e"});
  EXPECT_EQ(paths_of(index_from(text_for(files, IndexKind::journal), IndexKind::journal).entries),
            paths_of(files.entries));
  EXPECT_TRUE(fails(Failure::damaged, "line 2", [&] { index_from(text_for(files)); }));
}

TEST(IndexOrder, ADirectorysContentsComeBeforeItsNeighbours) {
  const Strings ordered{"", "a", "a/b", "a/b/c", "a/b!", "a!", "a.b", "b", "\xff"};
  for (std::size_t one = 0; one < ordered.size(); ++one) {
    for (std::size_t other = 0; other < ordered.size(); ++other) {
      EXPECT_EQ(comes_before(ordered[one], ordered[other]), one < other) << one << " " << other;
    }
  }
  const Index index = index_with(ordered);
  std::vector<std::size_t> ends;
  for (const std::string& path : ordered) {
    ends.push_back(index.end_of(index.number_of(path).value()));
  }
  EXPECT_THAT(ends, ElementsAre(9, 5, 4, 4, 5, 6, 7, 8, 9));
}

TEST(IndexMembers, AreFoundAsWrittenOrAsListed) {
  const Index index = index_with({"/", "d/", "d/new\nline", "x\n", "x\\x0a"});
  EXPECT_EQ(index.find("./d//"), 1);
  EXPECT_EQ(index.find("d/new\nline"), 2);
  EXPECT_EQ(index.find("d/new\\x0aline"), 2);
  EXPECT_EQ(index.find("x\\\\x0a"), 4);
  EXPECT_TRUE(fails(Failure::usage, "one member's name", [&] { index.find("x\\x0a"); }));
  for (const char* missing : {"", "d/new", "z\\z"}) {
    EXPECT_THAT(refusal_of(Failure::usage, [&] { index.find(missing); }),
                HasSubstr("as <list> shows"));
  }
}

TEST(IndexPacks, HardLinksCountOnceAndUnusedPacksAreForgotten) {
  Index index{.packs = {{"first", 9}, {"unused", 9}, {"third", 9}},
              .entries = {{.path = "a", .link = 1, .extents = {{{0, 4}, 2, 0}}},
                          {.path = "b", .link = 1, .extents = {{{0, 4}, 2, 0}}},
                          {.path = "c", .extents = {{{0, 1}, 0, 0}, {{1, 2}, 2, 4}}}}};
  EXPECT_THAT(index.live_bytes(), ElementsAre(1, 0, 6));
  index.forget_unused_packs();
  EXPECT_THAT(index.live_bytes(), ElementsAre(1, 6));
  EXPECT_EQ(index.packs.at(index.entries[1].extents[0].pack).name, "third");
}

}  // namespace
}  // namespace counterchain::test
