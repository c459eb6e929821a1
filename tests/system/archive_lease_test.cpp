#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

// `elsewhere` runs a command as on another host, and `shorten` cuts the term that the lock states.
class ArchiveLease : public WithKey {
 protected:
  void SetUp() override {
    if (run("unshare -ru hostname faraway").status != 0) {
      GTEST_SKIP() << "this needs a namespace for the host's name";
    }
    prelude += R"(
      elsewhere() { unshare -ru bash -c 'hostname faraway; echo $$ > pid; exec "$@"' - "$@"; }
      shorten() { sed -i 's/ 30000 / 20 /' box/lock; }
      )";
    ok("echo first > tree/note; $archive; remember");
  }

  // Until its first write waits for `go`.
  auto start_elsewhere(const std::string& command) const {
    auto job = start("on stalled elsewhere " + command);
    EXPECT_TRUE(eventually([&] { return exists("stalled"); }));
    return job;
  }
};

TEST_F(ArchiveLease, AHolderThatIsStuckRenewsItAndOneThatIsEndedGivesItUp) {
  const auto job = start_elsewhere("$update");
  refused(update, 2, "on faraway");
  ok("kill -TERM $(< pid)");
  job->wait();
  EXPECT_EQ(ok("ls -A box | grep -e lock -e lease || true"), "");
}

TEST_F(ArchiveLease, OfAKilledHolderRunsOut) {
  const auto job = start_elsewhere("$update");
  ok("kill -KILL $(< pid)");
  job->wait();
  const Outcome outcome = run("shorten; $update");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("on faraway still writes to box"));
  expect_whole();
}

// Each is suspended at every other one of its changes to files. It may finish the step that it has
// begun, which must add no snapshot and cost none.
TEST_F(ArchiveLease, ASuspendedHolderThatHasLostItHarmsNothing) {
  write_random("tree/gone", 3000);
  ok(R"(echo second > tree/note; $update; remember; rm tree/gone; $update --delete; remember
        mv box start; mv was was-at-start)");
  for (const char* command : {"$update", "$prune --keep-last 1"}) {
    int losses = 0;
    for (int change = 1; !HasFailure(); change += 2) {
      ok("rm -rf box was go stalled ended; cp -r start box; cp -r was-at-start was");
      const auto job = start(fmt::format(
          "ODD_COUNT={} on held elsewhere {} && s=0 || s=$?; echo $s > ended", change, command));
      ASSERT_TRUE(eventually([&] { return exists("stalled") || exists("ended"); }));
      if (!exists("stalled") || !exists("box/lock")) {
        ok("touch go");
        job->wait();
        break;
      }
      ok(R"(kill -STOP $(< pid); shorten; $update; ids > kept; touch go; kill -CONT $(< pid))");
      job->wait();
      const bool has_lost = read("ended") == "3\n";
      losses += has_lost ? 1 : 0;
      // The next run adds a copy that is missing.
      EXPECT_EQ(ok("ids; $update; $verify -q"), read("kept")) << command << " at " << change;
    }
    EXPECT_GT(losses, 5) << command;
  }
}

}  // namespace
}  // namespace counterchain::test
