#include "tests/unit/archive/with_source.hpp"

namespace counterchain::test {
namespace {

class Planning : public WithSource {
 protected:
  using Ranges = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
  static constexpr std::uint64_t cell = least_cell_size;

  // From start to end, with neighbours joined.
  static Ranges ranges_in(const std::vector<PackPlan>& plans) {
    Ranges ranges;
    for (const PackPlan& plan : plans) {
      for (const Part& part : plan.parts) {
        for (const Cell& each : part.cells) {
          if (ranges.empty() || ranges.back().second != each.offset) {
            ranges.emplace_back(each.offset, each.offset);
          }
          ranges.back().second += each.length;
        }
      }
    }
    return ranges;
  }

  // In cells.
  std::uint64_t size_of_next_plan() { return Pack{.parts = planner->next().parts}.size() / cell; }

  // What a killed run has recorded of the source's only file.
  IndexEntry record_of(const std::vector<std::size_t>& cells) const {
    IndexEntry file = whole;
    file.cells.clear();
    for (const std::size_t number : cells) {
      file.cells.push_back(whole.cells.at(number));
    }
    return file;
  }

  void store_and_forget(const std::string& text) {
    put(source / "file", text);
    update();
    whole = last.entries.back();
    last.entries.clear();
  }

  IndexEntry whole;
};

TEST_F(Planning, FilesLieEndToEndAndAreCutOnlyAtWholeCells) {
  const std::string big(text_of(seeded_bytes(3 * mebibyte + 1, 1)));
  put(source / "a", "small");
  put(source / "b", big);
  put(source / "empty", "");
  look();
  const std::vector<PackPlan> plans = finish();
  EXPECT_GT(plans.size(), 1);
  EXPECT_EQ(ranges_in(plans), (Ranges{{0, 5}, {0, big.size()}}));
  for (const PackPlan& plan : plans) {
    for (const Part& part : plan.parts) {
      EXPECT_EQ(part.cells.at(0).offset % cell, 0);
      EXPECT_EQ(part.stamp, entry_in(last, part.path).stamp());
    }
  }
  EXPECT_EQ(entry_in(last, "b").cells.at(0).pack_offset, 5);
  EXPECT_TRUE(stored_text_of("b") == big);
  EXPECT_THAT(entry_in(last, "empty").cells, IsEmpty());
}

TEST_F(Planning, PacksShrinkTowardTheEnd) {
  put(source / "big", std::string(16 * mebibyte, 'b'));
  look();
  planner.emplace(*intake, revision, 1, std::nullopt, caller);
  // A quarter of what is left, but at least 2 MiB.
  for (const std::uint64_t cells : {17, 12, 9, 8, 8, 8, 2, 0}) {
    EXPECT_EQ(size_of_next_plan(), cells);
  }
}

TEST_F(Planning, WithAPackSizeATaskGetsTwiceWhatShouldFillIt) {
  put(source / "big", std::string(40 * cell, 'b'));
  look();
  planner.emplace(*intake, revision, 64, cell, caller);
  EXPECT_EQ(size_of_next_plan(), 8);
  planner->note_yield(1000, 1000);
  EXPECT_EQ(size_of_next_plan(), 2);
  planner->note_yield(1000, 99);
  EXPECT_EQ(size_of_next_plan(), 20);
}

TEST_F(Planning, HolesAreNotRead) {
  if (!shows_holes()) {
    GTEST_SKIP() << "this file system shows no holes";
  }
  put(source / "sparse", "");
  write_into("sparse", 16 * mebibyte, std::string(mebibyte, 's'));
  fs::resize_file(source / "sparse", 64 * mebibyte);
  look();
  EXPECT_EQ(revision.bytes_to_read, mebibyte);
  EXPECT_EQ(ranges_in(finish()), (Ranges{{16 * mebibyte, 17 * mebibyte}}));
  EXPECT_EQ(entry_in(last, "sparse").size, 64 * mebibyte);
}

TEST_F(Planning, ASmallFileKeepsItsHolesToo) {
  if (!shows_holes()) {
    GTEST_SKIP() << "this file system shows no holes";
  }
  put(source / "sparse", "");
  write_into("sparse", 2 * cell, "end");
  // It then takes more room than its size.
  fallocate(File::open(source / "sparse", O_WRONLY).descriptor(), FALLOC_FL_KEEP_SIZE, 4 * cell,
            4 * cell);
  update();
  EXPECT_EQ(bytes_stored, 3);
  EXPECT_TRUE(stored_text_of("sparse") == std::string(2 * cell, 0) + "end");
}

TEST_F(Planning, WhatAnEarlierRunHasStoredIsNotReadAgain) {
  const std::string text(text_of(seeded_bytes(4 * cell + 1, 1)));
  store_and_forget(text);
  // Two attempts may have stored the same bytes.
  look({}, {record_of({3}), record_of({1, 3})});
  EXPECT_EQ(ranges_in(finish()),
            (Ranges{{0, cell}, {2 * cell, 3 * cell}, {4 * cell, 4 * cell + 1}}));
  EXPECT_TRUE(stored_text_of("file") == text);
}

TEST_F(Planning, TheRecordOfAnotherVersionOrOfATwinIsOnlyAHint) {
  store_and_forget(std::string(cell + 1, 'x'));
  std::array others{record_of({0}), record_of({0})};
  --others[0].changed_nanoseconds;
  ++others[1].inode;
  for (const IndexEntry& other : others) {
    look({}, {other});
    EXPECT_EQ(revision.bytes_to_read, cell + 1);
    seal(planner->next());
    EXPECT_EQ(bytes_stored, 1);
  }
  look({}, {record_of({0})});
  EXPECT_EQ(revision.bytes_to_read, 1);
  put(source / "file", std::string(cell + 2, 'y'));
  EXPECT_EQ(ranges_in(finish()), (Ranges{{cell, cell + 1}, {0, cell + 2}}));
  EXPECT_TRUE(stored_text_of("file") == std::string(cell + 2, 'y'));
}

TEST_F(Planning, TheRestOfAFileThatHasFailedIsNotRead) {
  put(source / "big", std::string(3 * mebibyte, 'b'));
  look();
  ASSERT_LT(size_of_next_plan(), 3 * mebibyte / cell);
  intake->note_failure(0, "it failed", ErrorCode::other);
  EXPECT_EQ(size_of_next_plan(), 0);
}

}  // namespace
}  // namespace counterchain::test
