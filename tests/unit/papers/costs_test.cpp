#include "coordinator/research/measure/costs.hpp"

#include <gmock/gmock.h>

namespace counterchain {
namespace {

// Few test hosts count cycles, so the system's clock of this thread stands in for that counter.
TEST(Costs, ACountIsDividedByTheBytesOfTheLargestSize) {
  const EventCounter nanoseconds(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  if (!nanoseconds.is_there()) {
    GTEST_SKIP() << "this host allows no counters";
  }
  const Grid grid{.ciphers = {"des"}, .modes = {"ctr"}, .sizes = {1000, 4000}, .nodes = {1, 2}};
  const Json rows = measure_costs(combinations(grid), nanoseconds);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0]["bytes"], 4000);
  EXPECT_GT(rows[0]["cycles_per_byte"], 0);
  EXPECT_THAT(costs_table({{"costs", rows}}).value().title,
              testing::Not(testing::HasSubstr("could not be counted")));
}

TEST(Costs, WithoutACounterNoCyclesAreMadeUp) {
  const Json rows = measure_costs({{.cipher = "speck", .mode = "ecb", .bytes = 160}},
                                  EventCounter(PERF_TYPE_SOFTWARE, UINT32_MAX));
  EXPECT_TRUE(rows[0]["cycles_per_byte"].is_null());
  const report::Table table = costs_table({{"costs", rows}}).value();
  EXPECT_THAT(table.title, testing::HasSubstr("could not be counted"));
  EXPECT_EQ(table.rows.at(0).at(3), "-");
}

}  // namespace
}  // namespace counterchain
