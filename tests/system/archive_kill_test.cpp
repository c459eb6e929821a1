#include <random>

#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

class ArchiveKills : public WithTree {
 protected:
  // `tree` then differs from `before`, which is in the archive `start`.
  void prepare_update() const {
    ok(archive +
       "; mv box start; cp -a tree before; rm tree/docs/old/b; echo 2 | tee tree/{note,new}");
    write_random("tree/big", 4 * mebibyte + 5, 4);
  }

  // Kills the run at seeded changes to files, until that has happened so often. After each, the
  // archive is in its old state or its new one, and the same command completes it.
  void kill_coordinator(const std::string& command, int kills) const {
    EXPECT_EQ(ok(fmt::format(R"(
      RANDOM=1
      for ((kills = 0; kills < {1};)); do
        rm -rf box out; [[ ! -e start ]] || cp -r start box
        count=$((RANDOM % 64 + 1)); status=0; ODD_COUNT=$count on fatal {0} || status=$?
        ((status == 137)) || {{ ((status == 0)); continue; }}
        ((++kills))
        if counterchain extract box -o out -k key 2> complaint; then
          counterchain verify -q box -k key
          diff -r tree out > /dev/null || diff -r before out || echo mixed at $count
        elif [[ -e start ]] || ! grep -q 'never finished' complaint; then
          cat complaint
        fi
        # One that was killed as it gave up its lock has nothing left to do.
        {0} 2> complaint || grep -q 'already an archive' complaint
        rm -rf out; counterchain extract box -o out -k key --stats stats; diff -r tree out
        [[ $(ls -A box | xargs) == 'index index.copy key key.copy packs' ]] || ls -A box
        packs=(box/packs/*); grep -q "\"packs\": ${{#packs[@]}}," stats || echo strays at $count
        ls -A box/packs | grep tmp || true
      done)",
                             command, kills)),
              "");
    expect_whole();
  }

  void kill_workers(std::string_view flags, int kills) const {
    const Worker survivor = start_worker("--insecure --threads 1 --share .");
    std::seed_seq seed{1};
    std::mt19937 random(seed);
    for (int attempts = 0; kills != 0 && attempts < 1000; ++attempts) {
      const Worker doomed = start_worker("--insecure --threads 1 --share .", "127.0.0.1:0",
                                         fmt::format("fatal eval ODD_COUNT={}", random() % 4 + 1));
      const Outcome outcome =
          run(fmt::format("rm -rf box; [[ ! -e start ]] || cp -r start box; counterchain archive "
                          "tree -o box -k key "
                          "--shared . --insecure --workers {},{} {}",
                          doomed.address, survivor.address, flags));
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      if (outcome.err.find("lost " + doomed.address) != std::string::npos) {
        --kills;
        expect_whole();
      }
    }
    EXPECT_EQ(kills, 0);
  }
};

TEST_F(ArchiveKills, OfAFirstRun) { kill_coordinator(archive, 60); }

TEST_F(ArchiveKills, OfAnUpdate) {
  prepare_update();
  kill_coordinator(update + " --delete", 60);
}

TEST_F(ArchiveKills, OfAFreshStart) {
  prepare_update();
  kill_coordinator(archive + " --force", 40);
}

TEST_F(ArchiveKills, OfAWorkerInAFirstRun) { kill_workers("", 20); }

TEST_F(ArchiveKills, OfAWorkerInAnUpdate) {
  prepare_update();
  kill_workers("--update --delete", 20);
}

TEST_F(ArchiveKills, OfARekeyLeaveOneOfTheKeysWorking) {
  ok(archive + R"(; counterchain keygen -o next; mv box start
    for count in {1..10}; do
      rm -rf box; cp -r start box
      ODD_COUNT=$count on fatal counterchain rekey box -k key --new-key next || true
      counterchain rekey box -k key --new-key next || counterchain rekey box -k next --new-key next
      counterchain verify box -k next; ! counterchain list box -k key || exit 1
    done)");
  expect_whole("tree", "-k next");
}

TEST_F(ArchiveKills, AfterAFullDiskOnlyTheRestIsRead) {
  const std::string alone = "counterchain archive tree -o box -k key --threads 1";
  write_random("tree/big", 40 * mebibyte);
  refused("ODD_COUNT=40 on full " + alone, 3, "No space left");
  EXPECT_EQ(ok("find box -name '*.tmp' -o -name lock"), "");
  for (const char* command :
       {"verify box -k key", "list box -k key", "inspect box", "extract box -k key -o out"}) {
    refused(std::string("counterchain ") + command, 1, "never finished");
  }
  ok("cp -r box halfway");
  EXPECT_LT(std::stoull(field_after(alone, "bytes")), 31 * mebibyte);
  expect_whole();
  // What was stored of a file that has changed since is of no use.
  ok("rm -r box; mv halfway box; printf x | dd of=tree/big conv=notrunc");
  refused("ODD_COUNT=1 on full " + alone, 3, "No space left");
  EXPECT_EQ(ok("ls box/packs"), "");
  EXPECT_GT(std::stoull(field_after(alone, "bytes")), 40 * mebibyte);
  expect_whole();
}

TEST_F(ArchiveKills, APublicKeyCanOnlyStartAfresh) {
  const std::string blind = "counterchain archive tree -o box -r key.pub";
  refused("ODD_COUNT=12 on full " + blind, 3, "No space left");
  refused(blind, 2, "going on with box needs a secret key");
  ok(blind + " --force; cp -a tree before; echo second > tree/note");
  refused(blind + " --update", 2, "--force");
  refused("ODD_COUNT=12 on full " + blind + " --force", 3, "No space left");
  ok(extract + "; diff -r before out; " + blind + " --force");
  expect_whole();
}

TEST_F(ArchiveKills, ASecondAttemptHasItsOwnNameAndKey) {
  const Worker hung = start_worker("--insecure --threads 1 --share .", "127.0.0.1:0", "stalled");
  const Worker slow = start_worker("--insecure --threads 1 --share .", "127.0.0.1:0", "logged");
  slow.process->signal(SIGSTOP);
  const auto job =
      start(fmt::format("counterchain archive tree -o box -k key --shared . --insecure --timeout 8 "
                        "--workers {},{} --stats stats",
                        hung.address, slow.address));
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  ok("mkdir first; ln box/packs/.*.tmp first");
  slow.process->signal(SIGCONT);
  EXPECT_EQ(job->wait().status, 0);
  ok("touch go; jq -e '.retries > 0' stats");
  // The first attempt ends only now, in a file that is no part of the archive.
  ASSERT_TRUE(eventually([&] { return !ok("find first -type f -size +2048k").empty(); }));
  EXPECT_EQ(ok("for file in $(find first box/packs -type f -size +0); do head -c 150 $file | "
               "sha256sum; done | sort | uniq -d"),
            "");
  expect_whole();
}

TEST_F(ArchiveKills, RecheckFindsAWorkerThatSealsOtherBytes) {
  const Worker wrong = start_worker("--insecure --share .", "127.0.0.1:0", "garbled");
  refused("counterchain archive tree -o box -k key --recheck --shared . --insecure --workers " +
              wrong.address,
          4, wrong.address + " seals wrongly");
}

}  // namespace
}  // namespace counterchain::test
