#include <gtest/gtest.h>

#include <cmath>

#include "common/task/execute.hpp"
#include "coordinator/pool/first_nodes.hpp"
#include "coordinator/pool/simulated_link.hpp"
#include "coordinator/pool/simulated_pool.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain {
namespace {

constexpr std::size_t task_size = 64 * kibibyte;
// So slow that the CPU time of a test is lost in the link's.
constexpr double slow_link = 1e3;

std::shared_ptr<Task> task_of(std::size_t size) {
  return std::make_shared<Task>(
      Task{.scheme = Scheme({"aes-128", "ecb"}),
           .key = Secret(test::seeded_bytes(16, 1)),
           .work = Spans{.pieces = {{size}},
                         .states = {Secret()},
                         .payload = {Buffer::copied(test::seeded_bytes(size, 2))}}});
}

class Repeated final : public TaskSource {
 public:
  Repeated(std::size_t count, std::size_t size)
      : left_(count), task_(task_of(size)), expected_(summary_of(execute(*task_))) {}

  std::optional<Assignment> next() override {
    return left_ == 0 ? std::nullopt : std::optional(Assignment{left_--, task_});
  }
  void take(const Assignment& /*assignment*/, const Result& result, std::size_t /*node*/) override {
    EXPECT_EQ(summary_of(result), expected_);
  }

 private:
  std::size_t left_;
  std::shared_ptr<Task> task_;
  Digest expected_;
};

struct Simulation {
  Simulation(const SimulatedLan& lan, std::size_t tasks, std::size_t size = task_size) {
    Repeated source(tasks, size);
    const std::unique_ptr<Pool> pool = make_simulated_pool(lan);
    stats = schedule(source, *pool, simulation_schedule);
    seconds = pool->now();
    crossings = seconds / (8 * bytes_on_the_wire(size) / lan.bits_per_second);
  }

  ScheduleStats stats;
  double seconds;
  // In units of the time that one task's data takes on a link.
  double crossings;
};

TEST(SimulatedLink, ReadsSpeeds) {
  EXPECT_EQ(parse_link_rate("100mbit"), 1e8);
  EXPECT_EQ(parse_link_rate("2.5 Gbit/s"), 2.5e9);
  EXPECT_TRUE(std::isinf(parse_link_rate("none")));
  for (const char* text : {"100", "0mbit", "100MB", "100MBps", "-1gbit", "fast"}) {
    EXPECT_TRUE(test::fails(Failure::usage, "--link", [&] { parse_link_rate(text); })) << text;
  }
}

TEST(SimulatedLink, BusyConnectionsTakeTurnsAndEachKeepsItsOrder) {
  constexpr double turn = SimulatedLink::turn_bytes;
  SimulatedLink link(turn, 2);
  link.add(0, 0, 2.5 * turn, 1);
  link.add(0, 0, 0.25 * turn, 2);
  link.add(0.5, 1, 0.5 * turn, 3);
  const std::pair<double, std::optional<std::uint64_t>> ends[] = {
      {1, std::nullopt}, {1.5, 3}, {3, 1}, {3.25, 2}};
  for (const auto& [time, message] : ends) {
    EXPECT_DOUBLE_EQ(link.turn_end(), time);
    EXPECT_EQ(link.end_turn(), message);
  }
  EXPECT_TRUE(std::isinf(link.turn_end()));
  link.add(20, 1, turn, 4);
  EXPECT_DOUBLE_EQ(link.turn_end(), 21);
}

TEST(SimulatedPool, AllNodesShareTheCoordinatorsLink) {
  const Simulation run({.nodes = 8, .bits_per_second = slow_link}, 8);
  EXPECT_NEAR(run.crossings, 9, 0.1);
  EXPECT_EQ(run.stats.retries, 0U);
}

TEST(SimulatedPool, RepliesOverlapTheTasksThatFollow) {
  EXPECT_NEAR(Simulation({.bits_per_second = slow_link}, 10).crossings, 11, 0.1);
}

TEST(SimulatedPool, AMessageEachWayCostsTheLatencyTwice) {
  EXPECT_NEAR(Simulation({.latency_seconds = 1000}, 1).seconds, 2000, 10);
}

TEST(SimulatedPool, AFullCopyGoesOnceToEachNode) {
  const SimulatedLan lan{.nodes = 2, .bits_per_second = slow_link, .full_copy_size = 4 * task_size};
  // The first reply returns while the second copy goes out.
  EXPECT_NEAR(Simulation(lan, 4).crossings, 2 * 4 + 3, 0.1);
}

TEST(SimulatedPool, NodesComputeSideBySideAndEachInTurn) {
  const Simulation run({.nodes = 1024, .bits_per_second = INFINITY, .node_speed = 1e-6}, 2048, 256);
  double busiest = 0;
  double all = 0;
  for (const NodeStats& node : run.stats.nodes) {
    EXPECT_EQ(node.tasks, 2U);
    busiest = std::max(busiest, node.compute_seconds);
    all += node.compute_seconds;
  }
  EXPECT_GE(run.seconds, busiest);
  EXPECT_LT(run.seconds, all);
}

TEST(SimulatedPool, ASlowNodePaysForItsNetworkUnlessOnlyCallsTakeTime) {
  const auto beyond_the_cipher = [](NodeCost cost) {
    const Simulation run({.bits_per_second = 1e15, .node_speed = 1e-6, .node_cost = cost}, 10);
    return run.seconds - run.stats.nodes[0].compute_seconds;
  };
  // Ten tasks of 0.15 ms, and 1 ns for each byte each way.
  EXPECT_NEAR(beyond_the_cipher(NodeCost::like_this_host), 2813, 10);
  EXPECT_NEAR(beyond_the_cipher(NodeCost::per_call), 0, 10);
}

TEST(SimulatedPool, TheLimitOnBytesInFlightHoldsAndGrowsWithTheCluster) {
  const auto rounds = [](unsigned nodes, std::size_t tasks, std::size_t size) {
    return Simulation({.nodes = nodes, .bits_per_second = 1e15, .latency_seconds = 5e5}, tasks,
                      size)
               .seconds /
           1e6;
  };
  EXPECT_NEAR(rounds(64, 129, mebibyte), 2, 0.01);
  EXPECT_NEAR(rounds(65, 129, mebibyte), 1, 0.01);
  EXPECT_EQ(usual_bytes_in_flight(*make_simulated_pool({.nodes = 1024})), 2048 * mebibyte);
}

TEST(SimulatedPool, TheCoordinatorsOwnCpuTimeCounts) {
  const std::unique_ptr<Pool> pool = make_simulated_pool({});
  const double before = pool->now();
  for (const double start = thread_cpu_seconds(); thread_cpu_seconds() < start + 0.002;) {
  }
  EXPECT_GE(pool->now() - before, 0.002);
}

class Scripted final : public Pool {
 public:
  PoolTraits traits() const override { return {}; }
  const std::vector<Node>& nodes() const override { return listed; }
  void send(std::size_t /*node*/, const Ticket& /*ticket*/,
            std::shared_ptr<const Task> task) override {
    sent = task;
  }
  std::optional<Event> wait(double /*seconds*/) override { return event; }

  std::vector<Node> listed{{.name = "a", .threads = 4, .build = "one"},
                           {.name = "b", .build = "two"}};
  std::shared_ptr<const Task> sent;
  Event event;
};

TEST(FirstNodes, UsesOneThreadOfEach) {
  Scripted whole;
  const std::unique_ptr<Pool> pool = first_nodes(whole, 1);
  ASSERT_EQ(pool->nodes().size(), 1U);
  EXPECT_EQ(pool->nodes()[0].threads, 1U);
  pool->send(0, {}, task_of(16));
  EXPECT_TRUE(whole.sent->pacing.one_at_a_time);
}

TEST(FirstNodes, RefusesMixedBuildsAndMissingNodes) {
  Scripted whole;
  EXPECT_TRUE(test::fails(Failure::workers, "mixed builds: a runs one, and b runs two",
                          [&] { first_nodes(whole, 2); }));
  whole.listed[1].up = false;
  EXPECT_TRUE(test::fails(Failure::workers, "needs b", [&] { first_nodes(whole, 2); }));
}

TEST(FirstNodes, EndsWhenOneOfItsOwnIsLost) {
  Scripted whole;
  const std::unique_ptr<Pool> pool = first_nodes(whole, 1);
  whole.event = {Event::Kind::lost, 1};
  EXPECT_FALSE(pool->wait(0));
  whole.event = {Event::Kind::lost, 0};
  EXPECT_TRUE(test::fails(Failure::workers, "needs a", [&] { pool->wait(0); }));
}

}  // namespace
}  // namespace counterchain
