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

TEST(PerCall, EveryModeAndDirectionPaysForTheCallsThatItMakes) {
  const auto seconds = [](const char* mode, Direction direction) {
    const Scheme scheme({"aes-128", mode});
    const Task task{.scheme = scheme,
                    .kernel = "scalar",
                    .key = Secret(16),
                    .work = Spans{direction, {{8000}, {8000}}}};
    return steady_seconds(priced_as(task, NodeCost::per_call));
  };
  const double chain = seconds("cbc", Direction::encrypt);
  EXPECT_GT(chain, 0);
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    for (const char* mode : {"ecb", "cbc", "cc", "cfb", "ofb", "ctr", "gcm", "ocb"}) {
      EXPECT_DOUBLE_EQ(seconds(mode, direction), chain) << mode;
    }
    EXPECT_DOUBLE_EQ(seconds("ccm", direction), 2 * chain);
  }
}

TEST(PerCall, ACallCostsWhatItDoesInAChainOnThisHost) {
  EXPECT_EQ(steady_seconds(priced_as(des_task("ctr", 800), NodeCost::per_call)),
            steady_seconds(des_task("cbc", 800)));
  EXPECT_EQ(steady_seconds(priced_as(des_task("ctr", 800), NodeCost::like_this_host)),
            steady_seconds(des_task("ctr", 800)));
}

TEST(Execute, CountsTheKeysSetUpApart) {
  const Result result = execute(des_task("cbc", 8000));
  EXPECT_GT(result.setup_seconds, 0);
  EXPECT_LT(result.setup_seconds, result.compute_seconds);
}

}  // namespace
}  // namespace counterchain::test
