#include <fcntl.h>

#include "tests/unit/archive/with_source.hpp"

namespace counterchain::test {
namespace {

class Planning : public WithSource {
 protected:
  using Ranges = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

  // From start to end, with neighbours joined.
  static Ranges ranges_in(const std::vector<PackPlan>& plans) {
    Ranges ranges;
    for (const PackPlan& plan : plans) {
      for (const Part& part : plan.parts) {
        if (ranges.empty() || ranges.back().second != part.offset) {
          ranges.emplace_back(part.offset, part.offset);
        }
        ranges.back().second += part.length;
      }
    }
    return ranges;
  }

  // What a killed run has recorded of the source's only file.
  std::deque<IndexEntry> record_of(std::vector<Extent> extents) {
    update();
    IndexEntry file = last.entries.back();
    file.extents = std::move(extents);
    last.entries.clear();
    return {file};
  }
};

TEST_F(Planning, FilesLieEndToEndAndAreCutOnlyAtWholeMebibytes) {
  put(source / "a", "small");
  put(source / "b", std::string(5 * mebibyte + 1, 'b'));
  put(source / "empty", "");
  look();
  const std::vector<PackPlan> plans = finish();
  EXPECT_GT(plans.size(), 1);
  EXPECT_EQ(ranges_in(plans), (Ranges{{0, 5}, {0, 5 * mebibyte + 1}}));
  for (const PackPlan& plan : plans) {
    std::uint64_t end = 0;
    for (const Part& part : plan.parts) {
      EXPECT_EQ(part.pack_offset, std::exchange(end, part.pack_end()));
      EXPECT_EQ(part.offset % mebibyte, 0);
      EXPECT_EQ(part.stamp, entry_in(last, part.path).stamp());
    }
  }
  EXPECT_THAT(entry_in(last, "empty").extents, IsEmpty());
}

TEST_F(Planning, PacksShrinkTowardTheEnd) {
  put(source / "big", std::string(20 * mebibyte, 'b'));
  look();
  std::vector<std::uint64_t> sizes;
  for (const PackPlan& plan : finish(1)) {
    sizes.push_back(plan.parts.back().pack_end() / mebibyte);
  }
  EXPECT_THAT(sizes, ElementsAre(6, 4, 3, 2, 2, 2, 1));
}

TEST_F(Planning, HolesAreNotRead) {
  put(source / "sparse", "");
  const File file = File::open(source / "sparse", O_RDWR);
  file.write(Bytes(mebibyte, 1), 16 * mebibyte);
  fs::resize_file(source / "sparse", 64 * mebibyte);
  if (lseek(file.descriptor(), 0, SEEK_DATA) == 0) {
    GTEST_SKIP() << "this file system shows no holes";
  }
  look();
  EXPECT_EQ(ranges_in(finish()), (Ranges{{16 * mebibyte, 17 * mebibyte}}));
  EXPECT_EQ(entry_in(last, "sparse").size, 64 * mebibyte);
}

TEST_F(Planning, WhatAnEarlierRunHasStoredIsNotReadAgain) {
  put(source / "file", std::string(100, 'x'));
  std::deque<IndexEntry> recorded = record_of({{{10, 20}}, {{60, 10}}});
  // Two attempts may have stored the same bytes.
  recorded.push_back(recorded[0]);
  recorded[1].extents = {{{20, 20}}};
  look({}, recorded);
  EXPECT_EQ(revision.bytes_to_read, 70);
  EXPECT_EQ(ranges_in(finish()), (Ranges{{0, 10}, {30, 60}, {70, 100}}));
  std::uint64_t end = 0;
  for (const Extent& extent : entry_in(last, "file").extents) {
    EXPECT_EQ(extent.offset, std::exchange(end, extent.end()));
  }
  EXPECT_EQ(end, 100);
}

TEST_F(Planning, TheRecordOfAnotherVersionOrOfATwinIsOfNoUse) {
  put(source / "file", std::string(100, 'x'));
  const std::deque<IndexEntry> recorded = record_of({{{0, 50}}});
  std::array others{recorded, recorded};
  --others[0][0].changed_nanoseconds;
  others[1][0].extras = std::make_shared<Extras>(Extras{.inode = UINT64_MAX});
  for (const std::deque<IndexEntry>& other : others) {
    look({}, other);
    EXPECT_EQ(revision.bytes_to_read, 100);
  }
  look({}, recorded);
  EXPECT_EQ(revision.bytes_to_read, 50);
  put(source / "file", std::string(101, 'y'));
  EXPECT_EQ(ranges_in(finish()), (Ranges{{0, 101}}));
  EXPECT_EQ(entry_in(last, "file").extents.size(), 1);
}

TEST_F(Planning, AFileThatIsGoneOrIsNoLongerOneFailsAlone) {
  for (const char* name : {"fifo", "gone", "link", "sound"}) {
    put(source / name, name);
  }
  look();
  for (const char* name : {"fifo", "gone", "link"}) {
    fs::remove(source / name);
  }
  ASSERT_EQ(mkfifo((source / "fifo").c_str(), 0600), 0);
  fs::create_symlink("sound", source / "link");
  finish();
  EXPECT_THAT(paths_of(last.entries), ElementsAre("", "sound"));
  EXPECT_EQ(tree->failures().causes().size(), 3);
  EXPECT_THAT(cause_for("fifo"), HasSubstr("no longer a regular file"));
}

TEST_F(Planning, TheRestOfAFileThatHasFailedIsNotRead) {
  put(source / "big", std::string(5 * mebibyte, 'b'));
  look();
  Planner planner(*tree, revision, 2);
  ASSERT_LT(planner.next().parts.at(0).length, 5 * mebibyte);
  tree->failures().add("big", "it failed");
  EXPECT_TRUE(planner.next().parts.empty());
}

TEST_F(Planning, AFileThatHasMoreThanItClaimsIsNotStoredEmpty) {
  source = "/proc/version";
  EXPECT_THAT(update(), IsEmpty());
  EXPECT_THAT(cause_for("version"), HasSubstr("so only <encrypt> can read it"));
}

}  // namespace
}  // namespace counterchain::test
