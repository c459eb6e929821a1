#include "coordinator/archive/ranges.hpp"

#include <random>

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

Cell stored_at(std::uint32_t start, std::uint32_t end) {
  return {.length = max_cell_size, .stored_length = end - start, .pack_offset = start};
}

TEST(RangesOfAPack, CellsThatTouchOrOverlapJoinOnceTheyAreMerged) {
  PackRanges ranges;
  for (const Cell& cell : {stored_at(21, 30), stored_at(10, 20), stored_at(5, 10), stored_at(6, 8),
                           stored_at(21, 30)}) {
    ranges.add(cell);
  }
  EXPECT_EQ(ranges.size(), 0);
  ranges.merge();
  EXPECT_THAT(ranges.runs(), ElementsAre(testing::FieldsAre(5, 20), testing::FieldsAre(21, 30)));
  EXPECT_EQ(ranges.run_with(stored_at(21, 22)), 1);
  EXPECT_EQ(ranges.run_with(stored_at(19, 22)), std::nullopt);
  ranges.add(stored_at(20, 21));
  ranges.merge();
  EXPECT_THAT(ranges.runs(), ElementsAre(testing::FieldsAre(5, 30)));
}

TEST(RangesOfAPack, AgreeWithAMarkForEachByte) {
  std::mt19937 random(1);
  const auto any_cell = [&] {
    const auto start = static_cast<std::uint32_t>(random() % 90);
    return stored_at(start, start + 1 + static_cast<std::uint32_t>(random() % 8));
  };
  for (int pack = 0; pack < 50; ++pack) {
    PackRanges ranges;
    std::string marks(100, '.');
    for (int round = 0; round < 10; ++round) {
      for (const Cell& cell : {any_cell(), any_cell()}) {
        ranges.add(cell);
        marks.replace(cell.pack_offset, cell.stored_length, cell.stored_length, 'x');
      }
      ranges.merge();
      ASSERT_EQ(ranges.size(), std::ranges::count(marks, 'x'));
      const Cell asked = any_cell();
      ASSERT_EQ(ranges.run_with(asked).has_value(),
                marks.find('.', asked.pack_offset) >= asked.pack_end());
    }
  }
}

}  // namespace
}  // namespace counterchain::test
