#include "coordinator/schedule/scheduler.hpp"

#include <gtest/gtest.h>

#include "common/format/segment/segment.hpp"
#include "tests/support/failure.hpp"
#include "tests/unit/schedule/faulty_pool.hpp"

namespace counterchain::test {
namespace {

using Fault = FaultyPool::Fault;

// Small tasks, of which at most `most_out` are out at once. It checks every result.
class CheckedSource final : public TaskSource {
 public:
  explicit CheckedSource(std::size_t count, std::size_t most_out = 1000,
                         std::size_t preferred_among = 0)
      : times_taken(count), most_out_(most_out), preferred_among_(preferred_among) {}

  std::optional<Assignment> next() override {
    if (given_ == times_taken.size() || out_ == most_out_) {
      return std::nullopt;
    }
    peak_out = std::max(peak_out, ++out_);
    const std::uint64_t id = given_++;
    const Task task = sample_of({.key = Secret(32), .work = Segment{Operation::open}}, 32);
    return Assignment{id, std::make_shared<Task>(task),
                      preferred_among_ == 0 ? std::nullopt : std::optional(id % preferred_among_)};
  }

  void take(const Assignment& assignment, const Result& result, std::size_t /*node*/) override {
    EXPECT_EQ(summary_of(result), summary_of(execute(*assignment.task)));
    ++times_taken.at(assignment.id);
    --out_;
  }

  std::vector<int> times_taken;
  std::size_t peak_out = 0;

 private:
  std::size_t most_out_;
  std::size_t preferred_among_;
  std::size_t given_ = 0;
  std::size_t out_ = 0;
};

ScheduleStats run(FaultyPool& pool, CheckedSource source, const ScheduleSettings& settings = {}) {
  const ScheduleStats stats = schedule(source, pool, settings);
  EXPECT_EQ(source.times_taken, std::vector<int>(source.times_taken.size(), 1));
  return stats;
}

TEST(Scheduler, AChainFindsTheOneLiveNodeAmongManyHungOnes) {
  FaultyPool pool(200);
  for (std::size_t node = 0; node < 199; ++node) {
    pool.plan(0, node, Fault::hangs);
  }
  EXPECT_EQ(run(pool, CheckedSource(50, 1)).nodes.back().tasks, 50);
}

TEST(Scheduler, AnOverdueNodeGetsNoNewWorkUntilItAnswers) {
  for (const bool resumes : {false, true}) {
    FaultyPool pool(2);
    pool.plan(0, 0, Fault::hangs);
    pool.plan(resumes ? 4 : 1000, 0, Fault::resumes);
    // Every task would rather go to the hung node.
    run(pool, CheckedSource(50, 1, 1));
    EXPECT_EQ(pool.tasks_sent_to(0) > 1, resumes);
  }
}

TEST(Scheduler, ANodeOfAnotherBuildIsTriedOnceAndUsedOnlyIfItIsRight) {
  FaultyPool pool(2);
  pool.give_other_build(0, true);
  pool.give_other_build(1, false);
  run(pool, CheckedSource(10));
  run(pool, CheckedSource(10));
  EXPECT_EQ(pool.tasks_sent_to(0), 2);
  EXPECT_EQ(pool.tasks_sent_to(1), 21);
}

TEST(Scheduler, HealthyNodesShareTheWorkWithoutRetries) {
  FaultyPool pool(8);
  const ScheduleStats stats = run(pool, CheckedSource(800));
  EXPECT_EQ(stats.retries, 0);
  for (const NodeStats& node : stats.nodes) {
    EXPECT_EQ(node.tasks, 100);
  }
  EXPECT_NEAR(pool.now(), 10, 0.01);
}

TEST(Scheduler, ASlowNodeDoesNotSetThePace) {
  FaultyPool pool(8);
  pool.set_seconds_per_task(0, 1);
  run(pool, CheckedSource(800));
  EXPECT_LT(pool.now(), 12.5);
}

TEST(Scheduler, BytesInFlightAreCapped) {
  FaultyPool pool(8);
  CheckedSource source(100);
  schedule(source, pool, {.max_bytes_in_flight = 5 * sealed_segment_size(Scheme(), 32)});
  EXPECT_EQ(source.peak_out, 5);
}

TEST(Scheduler, ARestartedNodeRejoins) {
  FaultyPool pool(1);
  pool.plan(0.25, 0, Fault::dies);
  pool.plan(20, 0, Fault::restarts);
  EXPECT_EQ(run(pool, CheckedSource(10)).retries, 4);
}

TEST(Scheduler, WithNobodyLeftItGivesUpWithinTheTimeout) {
  FaultyPool pool(2);
  pool.plan(1, 0, Fault::dies);
  pool.plan(1, 1, Fault::dies);
  EXPECT_TRUE(fails(Failure::workers, "node0, node1: it died",
                    [&] { run(pool, CheckedSource(100), {.timeout_seconds = 5}); }));
  EXPECT_LT(pool.now(), 6);
}

TEST(Scheduler, HungNodesEndTheJobAtTheTimeout) {
  FaultyPool pool(2);
  pool.plan(1, 0, Fault::hangs);
  pool.plan(1, 1, Fault::hangs);
  EXPECT_TRUE(fails(Failure::workers, "no progress for 5 seconds",
                    [&] { run(pool, CheckedSource(100), {.timeout_seconds = 5}); }));
  EXPECT_NEAR(pool.now(), 6, 0.11);
}

TEST(Scheduler, AReasonThatEveryNodeGivesIsTheJobs) {
  FaultyPool pool(2);
  pool.plan(0, 0, Fault::refuses);
  pool.plan(0, 1, Fault::refuses);
  EXPECT_TRUE(fails(Failure::io, "the disk is full", [&] { run(pool, CheckedSource(100)); }));
}

TEST(Scheduler, RecheckNamesTheNodeThatComputesWrongly) {
  for (std::size_t nodes = 1; nodes <= 4; ++nodes) {
    for (std::size_t faulty = 0; faulty < nodes; ++faulty) {
      FaultyPool pool(nodes);
      pool.plan(0.5, faulty, Fault::miscomputes);
      EXPECT_TRUE(fails(Failure::workers, "node" + std::to_string(faulty) + " computes wrongly",
                        [&] { run(pool, CheckedSource(100), {.recheck = true}); }));
    }
  }
}

TEST(Scheduler, CountsANodesKeySetUpOnce) {
  FaultyPool pool(1);
  const NodeStats node = run(pool, CheckedSource(10)).nodes[0];
  EXPECT_DOUBLE_EQ(node.compute_seconds, FaultyPool::setup_seconds + 10 * 0.1);
}

TEST(Scheduler, EvenSharesWaitForASlowNode) {
  for (const bool even : {false, true}) {
    FaultyPool pool(2);
    pool.set_seconds_per_task(1, 0.3);
    const ScheduleStats stats =
        run(pool, CheckedSource(100), {.duplicate_overdue = false, .even_shares = even});
    EXPECT_EQ(stats.nodes[1].tasks == 50, even);
  }
}

TEST(Scheduler, ATimelineHasEachTasksTimes) {
  FaultyPool pool(1);
  const std::vector<Trip> trips = run(pool, CheckedSource(3), {.traced = true}).timeline.trips;
  ASSERT_EQ(trips.size(), 3U);

  EXPECT_NEAR(trips[2].stay.finished - trips[2].stay.started, 0.1, 1e-9);
  EXPECT_NEAR(trips[2].received, 0.3, 1e-9);
}

TEST(Scheduler, AFalseReportOfABadTagIsTheNodesFault) {
  FaultyPool pool(2);
  pool.plan(0, 1, Fault::accuses);
  EXPECT_TRUE(
      fails(Failure::workers, "node1 computes wrongly", [&] { run(pool, CheckedSource(10)); }));
}

TEST(Scheduler, ALateReplyThatDiffersEndsTheJob) {
  FaultyPool pool(2);
  pool.plan(0, 0, Fault::hangs);
  pool.plan(5, 0, Fault::miscomputes);
  EXPECT_TRUE(fails(Failure::workers, "node1 and node0 disagree",
                    [&] { run(pool, CheckedSource(100, 1)); }));
}

}  // namespace
}  // namespace counterchain::test
