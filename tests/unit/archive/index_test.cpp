#include "common/base/letters.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

// Those that end in a slash are directories.
Index index_with(const Strings& paths) {
  Index index;
  for (const std::string& path : paths) {
    const mode_t type = path.ends_with('/') ? S_IFDIR : S_IFREG;
    index.entries.push_back({normal_path(path), type});
  }
  return index;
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

TEST(IndexMembers, BringAllThatLiesInThem) {
  const Index index = index_with({"/", "d/", "d/a", "d.txt", "z"});
  EXPECT_THAT(index.within({"d", "z"}), ElementsAre(false, true, true, false, true));
  EXPECT_THAT(index.within({}), testing::Each(true));
}

TEST(IndexMembers, HaveOnlyTheOneSpellingOfTheList) {
  const Index index = index_with({"/", "\n", "\\", "a", "d/", "d/e", "\xc3\xa9"});
  for (const char* other :
       {"\\x0A", "\\x0", "\\x-1", "\\x5c", "\\x61", "d\\x2fe", "\\xc3\\xa9", "a\\"}) {
    EXPECT_TRUE(fails(Failure::usage, "has no", [&] { index.find(other); })) << other;
  }
  for (int byte = 1; byte < 256; ++byte) {
    const std::string name = fmt::format("\\x{}\\", static_cast<char>(byte));
    EXPECT_EQ(index_with({"/", name}).find(escaped_text(name)), 1) << byte;
  }
}

// Only a look at every entry would find one that is out of order.
TEST(IndexMembers, AreSearchedForAndNotScannedForInAnySpelling) {
  const Index index = index_with({"/", "z\n", "a", "b", "c", "d", "e", "y\n"});
  EXPECT_EQ(index.find("y\\x0a"), 7);
  EXPECT_TRUE(fails(Failure::usage, "has no", [&] { index.find("z\\x0a"); }));
}

TEST(IndexMembers, ThatRepeatOrNestBringEachEntryOnce) {
  const Index index = index_with({"/", "d/", "d/a/", "d/a/b", "d/c", "d.txt", "y", "z"});
  using testing::FieldsAre;
  EXPECT_THAT(index.ranges_of({"z", "d/a/b", "d", "./d/", "d/c", "d.txt", "z"}),
              ElementsAre(FieldsAre(1, 4), FieldsAre(5, 1), FieldsAre(7, 1)));
  EXPECT_THAT(index.ranges_of({"y", "."}), ElementsAre(FieldsAre(0, 8)));
}

TEST(IndexPacks, ThoseThatNoCellNamesAreForgotten) {
  Index index{{.packs = {{"first"}, {"unused"}, {"third"}}},
              {{.path = "a", .cells = {{.pack = 2}}}, {.path = "b", .cells = {{.pack = 0}}}}};
  index.forget_unused_packs();
  ASSERT_EQ(index.packs.size(), 2);
  EXPECT_EQ(index.packs.at(index.entries[0].cells[0].pack).name, "third");
  EXPECT_EQ(index.packs.at(index.entries[1].cells[0].pack).name, "first");
}

}  // namespace
}  // namespace counterchain::test
