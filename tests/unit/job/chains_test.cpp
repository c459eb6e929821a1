#include <gtest/gtest.h>

#include "common/crypto/mode/message.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/unit/job/plumbing.hpp"
#include "tests/unit/schedule/faulty_pool.hpp"

namespace counterchain::test {
namespace {

// One chain of twenty tasks.
class StreamedChain : public testing::Test {
 protected:
  using Fault = FaultyPool::Fault;

  JobStats encrypt(FaultyPool& pool, bool recheck = false) {
    PipeInput input(plaintext);
    return run_raw(raw, Direction::encrypt,
                   {input, output, pool, {.schedule = {.recheck = recheck}, .task_size = 64}});
  }

  const RawMessage raw{Scheme({.mode = "cbc"}), Secret(seeded_bytes(32, 1)), seeded_bytes(16, 2)};
  const Bytes plaintext = seeded_bytes(20 * 64 - 1, 3);
  const Bytes right = encrypt_message({raw.scheme, raw.key.view(), raw.iv}, plaintext);
  PipeOutput output;
};

TEST_F(StreamedChain, StaysOnOneNodeAndWaitingForItsTurnIsNotBeingLate) {
  FaultyPool pool(3);
  pool.set_seconds_per_task(0, 1.5);
  EXPECT_EQ(encrypt(pool).retries, 0);
  EXPECT_EQ(pool.tasks_sent_to(0), 20);
  EXPECT_EQ(output.bytes, right);
}

TEST_F(StreamedChain, StaysWithANodeThatPausesForAMoment) {
  FaultyPool pool(2);
  pool.plan(0.55, 0, Fault::hangs);
  pool.plan(1.75, 0, Fault::resumes);
  EXPECT_EQ(encrypt(pool).retries, 0);
  EXPECT_EQ(pool.tasks_sent_to(1), 0);
}

TEST_F(StreamedChain, NodesThatAreAllSlowDoNotRepeatEachOthersTasks) {
  FaultyPool pool(4);
  for (std::size_t node = 0; node < 4; ++node) {
    pool.set_seconds_per_task(node, 5 + 0.2 * static_cast<double>(node));
  }
  MemoryInput input(plaintext);
  EXPECT_EQ(run_raw({Scheme({.processes = 4}), raw.key, raw.iv}, Direction::encrypt,
                    {input, output, pool, {.task_size = 160}})
                .retries,
            0);
}

TEST_F(StreamedChain, GoesOnElsewhereFromTheLastStateThatReturned) {
  for (const Fault fault : {Fault::dies, Fault::hangs, Fault::malformed, Fault::refuses,
                            Fault::forgets_states, Fault::drops_a_reply}) {
    SCOPED_TRACE(static_cast<int>(fault));
    output.bytes.clear();
    FaultyPool pool(2);
    pool.plan(0.55, 0, fault);
    const JobStats stats = encrypt(pool);
    EXPECT_EQ(output.bytes, right);
    EXPECT_EQ(stats.nodes[0].tasks, 5);
    EXPECT_EQ(pool.tasks_sent_to(1), 15);
    EXPECT_EQ(stats.retries, 4);
  }
}

TEST_F(StreamedChain, AHungNodesChainsAllMoveWhileTheOtherNodeIsBusy) {
  FaultyPool pool(2);
  pool.set_threads(0, 4);
  pool.set_threads(1, 4);
  pool.plan(0, 0, Fault::hangs);
  const RawMessage processes{Scheme({.processes = 8}), raw.key, raw.iv};
  const Bytes longer = seeded_bytes(8 * 50 * 64 - 1, 4);
  MemoryInput input(longer);
  const JobStats stats =
      run_raw(processes, Direction::encrypt,
              {input, output, pool, {.schedule = {.traced = true}, .task_size = 64}});
  EXPECT_EQ(output.bytes, encrypt_message({processes.scheme, raw.key.view(), raw.iv}, longer));
  Processes under_way;
  for (const Trip& trip : stats.timeline.trips) {
    under_way |= trip.received < stats.seconds / 4 ? trip.processes : Processes();
  }
  EXPECT_EQ(under_way.count(), 8);
}

TEST_F(StreamedChain, RecheckRunsEveryTaskTwice) {
  FaultyPool pool(2);
  EXPECT_EQ(encrypt(pool, true).retries, 0);
  EXPECT_EQ(pool.tasks_sent_to(0) + pool.tasks_sent_to(1), 40);
  EXPECT_EQ(output.bytes, right);
}

TEST_F(StreamedChain, RecheckNamesTheWrongNodeAndLetsNoneOfItsBytesOut) {
  for (const Fault fault : {Fault::miscomputes, Fault::ends_wrongly}) {
    for (const auto& [nodes, wrong] : {std::pair{1, 0}, {2, 0}, {2, 1}, {4, 0}}) {
      output.bytes.clear();
      FaultyPool pool(nodes);
      pool.plan(0.55, wrong, fault);
      EXPECT_TRUE(fails(Failure::workers, "node" + std::to_string(wrong) + " computes wrongly",
                        [&] { encrypt(pool, true); }));
      EXPECT_EQ(output.bytes, copy_of(ByteView(right).first(output.bytes.size())));
    }
  }
}

}  // namespace
}  // namespace counterchain::test
