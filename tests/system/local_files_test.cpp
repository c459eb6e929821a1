#include <fmt/core.h>

#include <csignal>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class LocalFiles : public Program {
 protected:
  LocalFiles() {
    write_random("plain", 17 * mebibyte + 5);
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed");
  }

  // All writes wait for the file `go`.
  std::unique_ptr<Process> start_stalled(const std::string& flags = {}) const {
    auto job =
        start("on stalled exec counterchain decrypt -k key --local 2 sealed -o back " + flags);
    EXPECT_TRUE(eventually([&] { return exists("stalled"); }));
    return job;
  }
};

TEST_F(LocalFiles, OtherInputsAndOutputsGetTheSameBytes) {
  ok(R"(
    local='-k key --local 2'
    counterchain encrypt $local plain | counterchain decrypt -k key | cmp - plain
    counterchain decrypt $local sealed | cmp - plain
    counterchain decrypt $local sealed --recheck -o back; cmp back plain
    counterchain verify $local sealed
    counterchain decrypt $local sealed --offset 1000 -o part; tail -c +1001 plain | cmp - part
    { head -c 7 >/dev/null; counterchain encrypt $local -o rest; } <plain
    counterchain decrypt -k key rest | cmp - <(tail -c +8 plain)
    on object counterchain decrypt $local sealed -o stored; cmp stored plain)");
}

TEST_F(LocalFiles, DamageAndFailedWritesAreNotBlamedOnAWorker) {
  refused("on scratched counterchain decrypt -k key --local 2 sealed -o back --salvage", 1,
          "segment 1 (plaintext bytes 1048576-2097151) cannot be read");
  ok("cmp -n 1MiB back plain; cmp -i 2MiB back plain");
  refused("on scratched counterchain encrypt -k key --local 2 plain -o new", 3,
          "error: cannot read plain: Input/output error");
  refused("ODD_COUNT=2 on full counterchain encrypt -k key --local 2 plain -o new", 3,
          "error: cannot write new: No space left");
  refused(
      "printf 12345678 | dd of=sealed bs=1 seek=5000000 conv=notrunc status=none;"
      "counterchain decrypt -k key --local 2 sealed -o new",
      1, "segment 4");
  EXPECT_FALSE(exists("new"));
}

TEST_F(LocalFiles, AnInputThatChangesGivesNoCompleteFile) {
  for (const char* placement : {"--local", "--threads"}) {
    refused(fmt::format(R"(truncate -s 64M big
      counterchain encrypt -k key {} 2 big |
        {{ dd bs=1 count=1 status=none; echo x | dd of=big conv=notrunc status=none; cat; }} >cut)",
                        placement),
            3, "changed while");
    refused("counterchain verify -k key cut", 1, "");
  }
}

TEST_F(LocalFiles, AnotherWorkerDoesTheTasksOfOneThatDies) {
  const auto job = start_stalled();
  kill(job->children().at(0), SIGKILL);
  write("go", "");
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("lost local-"));
  ok("cmp back plain");
}

TEST_F(LocalFiles, ADiskThatStallsIsNoTimeout) {
  const auto job = start_stalled("--timeout 3");
  ok("sleep 4.5; touch go");
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  ok("cmp back plain");
}

}  // namespace
}  // namespace counterchain::test
