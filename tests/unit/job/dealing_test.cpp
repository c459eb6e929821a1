#include "coordinator/job/dealing.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "coordinator/job/jobs.hpp"
#include "coordinator/pool/simulated_link.hpp"
#include "coordinator/pool/simulated_pool.hpp"
#include "coordinator/pool/thread_pool.hpp"
#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

std::uint64_t size_on(const SimulatedLan& lan, std::uint64_t message_size, double queued = 0) {
  return task_size_for(*make_simulated_pool(lan), message_size, lan.nodes, queued);
}

TEST(TaskSize, IsASixtyFourthOfANodesShareWithinBounds) {
  EXPECT_EQ(size_on({.nodes = 8}, 8'000'000), 15'625);
  EXPECT_EQ(size_on({.nodes = 1}, 8'000'000), 125'000);
  EXPECT_EQ(size_on({.nodes = 8}, 1'000'000), 4 * kibibyte);
  EXPECT_EQ(size_on({.nodes = 8}, 1'000'000'000), 256 * kibibyte);
}

TEST(TaskSize, GrowsToASixteenthWhereTasksQueue) {
  EXPECT_EQ(size_on({.nodes = 8}, 8'000'000, 0.001), 15'625);
  EXPECT_EQ(size_on({.nodes = 8}, 8'000'000, 0.0625), 48'828);
  EXPECT_EQ(size_on({.nodes = 8}, 8'000'000, 10), 62'500);
  EXPECT_EQ(size_on({.nodes = 8}, 1'000'000, 10), 16 * kibibyte);
}

TEST(TaskSize, GrowsWithTheLinksSpeedAndLatency) {
  EXPECT_EQ(size_on({.nodes = 8, .bits_per_second = 1e9}, 1'000'000) / kibibyte, 22);
  EXPECT_EQ(size_on({.nodes = 8, .bits_per_second = 1e10}, 1'000'000'000), mebibyte);
  EXPECT_EQ(size_on({.nodes = 8, .bits_per_second = 1e12}, 1'000'000), mebibyte);
  EXPECT_EQ(size_on({.nodes = 8, .latency_seconds = 0.03125}, 1'000'000), 192'187);
}

TEST(TaskSize, StaysLargeWithoutANetwork) {
  EXPECT_EQ(size_on({.nodes = 8, .bits_per_second = INFINITY}, 1'000'000), mebibyte);
  EXPECT_EQ(task_size_for(*make_thread_pool(2), 1'000'000, 2, 0), mebibyte);
}

TEST(RawJob, SlowNodesGetFewerTasksAndStillEqualShares) {
  const Bytes plaintext = seeded_bytes(1'000'000, 1);
  for (const char* mode : {"cc", "ctr"}) {
    MemoryInput input(plaintext);
    MemoryOutput output;
    const auto pool = make_simulated_pool({.nodes = 2, .node_speed = 1e-3});
    JobSettings settings{.schedule = simulation_schedule};
    settings.schedule.even_shares = true;
    const JobStats stats = run_raw({Scheme({.mode = mode}), Secret(32), Bytes(16)},
                                   Direction::encrypt, {input, output, *pool, settings});
    for (const NodeStats& node : stats.nodes) {
      EXPECT_LT(node.tasks, 24) << mode;
      EXPECT_NEAR(static_cast<double>(node.bytes), 500'000, 256) << mode;
    }
  }
}

// The time that a message takes, over the time that it takes to cross the link once.
double crossings(const char* mode, unsigned nodes, std::uint64_t task_size = 0) {
  // So slow that the CPU time of a test is lost in the link's.
  constexpr double bits_per_second = 1e4;
  const Bytes plaintext = seeded_bytes(1'000'000, 1);
  const Scheme scheme({.mode = mode, .processes = nodes});
  const RawMessage message{
      .scheme = scheme, .key = Secret(32), .iv = Bytes(scheme.sizes().sealed_iv)};
  MemoryInput input(plaintext);
  MemoryOutput output;
  const auto pool = make_simulated_pool({.nodes = nodes, .bits_per_second = bits_per_second});
  const JobContext context{
      input, output, *pool, {.schedule = simulation_schedule, .task_size = task_size}};
  return run_raw(message, Direction::encrypt, context).seconds /
         (8 * bytes_on_the_wire(plaintext.size()) / bits_per_second);
}

TEST(RawJob, UsesBothDirectionsOfTheLinkAtOnceOnAnyNumberOfNodes) {
  for (const unsigned nodes : {1, 2, 3, 4, 8, 16}) {
    for (const char* mode : {"cc", "ctr", "cbc", "cfb", "ofb", "ccm"}) {
      EXPECT_LT(crossings(mode, nodes), 1.05) << mode << " on " << nodes;
    }
  }
  EXPECT_NEAR(crossings("ctr", 1, mebibyte), 2, 0.01);
}

}  // namespace
}  // namespace counterchain::test
