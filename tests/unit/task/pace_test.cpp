#include "common/task/pace.hpp"

#include <gtest/gtest.h>

#include "common/task/execute.hpp"

namespace counterchain::test {
namespace {

Task des_task(const char* mode, std::uint64_t size) {
  const Scheme scheme({"des", mode});
  return {.scheme = scheme,
          .kernel = "scalar",
          .key = Secret(8),
          .work = Spans{.pieces = {{size}},
                        .states = {Secret(scheme.sizes().state)},
                        .payload = {Buffer::copied(Bytes(size))}}};
}

TEST(SteadySeconds, AreMeasuredOnceAndGrowWithTheSize) {
  const double seconds = steady_seconds(des_task("cbc", 800));
  EXPECT_GT(seconds, 0);
  EXPECT_EQ(steady_seconds(des_task("cbc", 800)), seconds);
  EXPECT_DOUBLE_EQ(steady_seconds(des_task("cbc", 8000)), 10 * seconds);
}

TEST(SteadySeconds, AreNotLostInTheClocksOwnTimeForTheFastestScheme) {
  const Task task{.scheme = Scheme({"aes-128", "ecb"}),
                  .key = Secret(16),
                  .work = Spans{.pieces = {{1'000'000'000'000}}, .states = {Secret()}}};
  // No core encrypts a terabyte a second.
  EXPECT_GT(steady_seconds(task), 1);
}

// Or else noise in two measurements would pass for a difference between the modes.
TEST(SteadySeconds, AChainCostsTheSameInCbcAndInCc) {
  EXPECT_EQ(steady_seconds(des_task("cc", 800)), steady_seconds(des_task("cbc", 800)));
}

TEST(SteadySeconds, RenewalKeepsOnlyTheAnchors) {
  const Task anchor = des_task("cbc", 800);
  const Task other = des_task("ctr", 800);
  const double anchors = steady_seconds(anchor);
  const double others = steady_seconds(other);
  renew_steady_costs(other);
  EXPECT_NE(steady_seconds(anchor), anchors);
  EXPECT_EQ(steady_seconds(other), others);
  renew_steady_costs(anchor);
  EXPECT_EQ(steady_seconds(anchor), anchors);
}

TEST(Execute, CountsTheKeysSetUpApart) {
  const Result result = execute(des_task("cbc", 8000));
  EXPECT_GT(result.setup_seconds, 0);
  EXPECT_LT(result.setup_seconds, result.compute_seconds);
}

}  // namespace
}  // namespace counterchain::test
