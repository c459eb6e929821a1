// Kernels that seal several segments at once.
#include <fmt/core.h>

#include <csignal>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class SeveralSegments : public Program, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    write_random("plain", 37 * (64 * kibibyte) + 70);
    ok("counterchain keygen -o key");
    if (run(seal + " /dev/null -o empty").err.find("has no kernel") != std::string::npos) {
      GTEST_SKIP() << "this CPU lacks the kernel";
    }
  }

  std::string flags = fmt::format(" -k key --segment-size 64KiB --force {} ", GetParam());
  std::string seal = "counterchain encrypt" + flags;
};

TEST_P(SeveralSegments, OpenOneAtATimeWhereverTheyWereSealed) {
  for (const char* how :
       {"--threads 3", "--local 2", "--local 2 --shared .", "--local 2 --shared . --recheck"}) {
    ok(seal + how + " plain -o sealed");
    ok("counterchain decrypt -k key sealed --kernel scalar | cmp - plain");
  }
  ok("cat plain | " + seal + "| counterchain decrypt -k key | cmp - plain");
  ok(seal + "--threads 1 plain -o sealed --stats stats");
  EXPECT_LE(std::stoi(ok("jq '.workers[0].tasks' stats")), 19);
}

TEST_P(SeveralSegments, TravelOneAtATime) {
  ok(seal + "--local 1 plain -o sealed --stats stats");
  EXPECT_EQ(ok("jq '.workers[0].tasks' stats"), "38\n");
}

TEST_P(SeveralSegments, AreSealedAgainIfTheirWorkerDies) {
  const Worker stalled = start_worker("--insecure --share .", "127.0.0.1:0", "stalled");
  const Worker spare = start_worker("--insecure --share .");
  // Held back, so that it cannot do all the work.
  spare.process->signal(SIGSTOP);
  const auto job = start(
      fmt::format("exec {} --insecure --workers {},{} --shared . plain -o sealed --stats stats",
                  seal, stalled.address, spare.address));
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  stalled.process->signal(SIGKILL);
  spare.process->signal(SIGCONT);
  EXPECT_EQ(job->wait().status, 0);
  EXPECT_GT(std::stoi(ok("jq .retries stats")), 0);
  ok("counterchain decrypt -k key sealed --kernel scalar | cmp - plain");
}

TEST_P(SeveralSegments, MayEndAnywhereAndMayStall) {
  constexpr std::size_t segment = 64 * kibibyte;
  for (const std::size_t size :
       {0UL, segment, 2 * segment, 16 * segment, 16 * segment + 1, 32 * segment}) {
    ok(fmt::format("head -c {} plain > part", size));
    ok(seal + "--threads 1 part | counterchain decrypt -k key | cmp - part");
    ok("cat part | " + seal + "--threads 1 | counterchain decrypt -k key | cmp - part");
  }
  ok("{ head -c 200000 plain; sleep 0.2; tail -c +200001 plain; } | " + seal + "-o sealed");
  ok("counterchain decrypt -k key sealed | cmp - plain");
}

TEST_P(SeveralSegments, FillAnArchivesPacks) {
  ok("mkdir tree; cp plain tree; head -c 100000 plain > tree/part");
  for (const char* how : {"--threads 2", "--local 2", "--local 2 --shared ."}) {
    ok("rm -rf archive out; counterchain archive tree -o archive" + flags + how);
    ok("counterchain extract -k key archive -o out --kernel scalar; diff -r tree out");
  }
}

INSTANTIATE_TEST_SUITE_P(, SeveralSegments,
                         testing::Values("--cipher 3des --mode cbc --allow-weak",
                                         "--kernel vaes512x2"),
                         [](const auto& named) {
                           return named.index == 0 ? "TripleDes" : "AesInPairs";
                         });

}  // namespace
}  // namespace counterchain::test
