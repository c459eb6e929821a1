#include <algorithm>
#include <csignal>
#include <numeric>
#include <random>

#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

class ArchiveKills : public WithTree {
 protected:
  // The archive `start` then has one snapshot, whose ID is in `kept`, and `tree` differs from it.
  void prepare_update(std::size_t size_of_big) const {
    write_random("tree/big", size_of_big);
    ok(R"(seq 20000 > tree/text; ln tree/text tree/twin; $archive; remember; ids > kept; mv box start
          rm tree/docs/old/b; printf x 1<> tree/big; echo 2 | tee -a tree/{note,new,text})");
  }

  // `start` then has three, of which `kept` names the last two.
  void prepare_history() const {
    prepare_update(300'000);
    ok(R"(mv start box; $update --delete; remember; echo 3 > tree/note; $update; remember
          ids | tail -n 2 > kept; mv box start)");
  }

  // Kills the command on a copy of `start`, at its changes to files in a seeded order, until that
  // has happened so often. `checks` follows each kill, and must print nothing.
  void kill_coordinator(const std::string& command, int kills, const std::string& checks) const {
    std::vector<int> points(100);
    std::iota(points.begin(), points.end(), 1);
    std::ranges::shuffle(points, std::mt19937(1));
    while (kills != 0) {
      ASSERT_FALSE(points.empty());
      const int point = points.front();
      std::ranges::rotate(points, points.begin() + 1);
      const Outcome outcome = run(
          fmt::format("rm -rf box; [[ ! -e start ]] || cp -r start box; ODD_COUNT={} on fatal {}",
                      point, command));
      if (outcome.status == 0) {
        std::erase_if(points, [&](int other) { return other >= point; });
        continue;
      }
      ASSERT_EQ(outcome.status, 128 + SIGKILL) << outcome.err;
      ASSERT_EQ(ok(checks), "") << "at change " << point;
      ASSERT_FALSE(HasFailure()) << "at change " << point;
      --kills;
    }
  }

  void kill_update(const std::string& command, int kills) const {
    prepare_update(300'000);
    kill_coordinator(command, kills,
                     fmt::format(R"(
      restore_all > found; [[ $(< found) == $(< kept)* ]]
      {}; $verify -q; rm -rf out; $extract; cmp <(flat tree) <(flat out); strays)",
                                 command));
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

TEST_F(ArchiveKills, OfAFirstRun) {
  write_random("tree/big", mebibyte + 300'000);
  kill_coordinator(archive + " --pack-size 1MiB", 45, R"(
    if counterchain list box -k key &> complaint; then
      restore_all > found
    else
      grep -q 'never finished' complaint
    fi
    # One that was killed as it gave up its lock has nothing left to do.
    $archive 2> complaint || grep -q 'already an archive' complaint
    $verify -q; restore_all > found; strays)");
}

TEST_F(ArchiveKills, OfAnUpdate) { kill_update(update + " --delete", 25); }

TEST_F(ArchiveKills, OfAFreshStart) { kill_update(archive + " --force", 15); }

TEST_F(ArchiveKills, OfAPrune) {
  prepare_history();
  kill_coordinator(prune + " --keep-last 2", 40, R"(
    restore_all > found; [[ $(< found) == *$(< kept) ]]
    $prune --keep-last 2 --stats stats; $verify -q; restore_all > found; cmp found kept; strays
    set -- box/packs/*; [[ $(< stats) == *"\"packs\": $#,"* ]])");
}

// It lets in a new reader, and so has packs to rewrite.
TEST_F(ArchiveKills, OfARekey) {
  prepare_history();
  ok(R"(mv start box; rm box/snapshots/$(ids | sed -n 1p)*; mv box start; counterchain keygen -o next)");
  const std::string rekey = "counterchain rekey box -q --new-key next -k ";
  kill_coordinator(rekey + "key", 35,
                   fmt::format(R"(
    counterchain snapshots box -k next &> found && works=next || works=key
    keys=(-k $works); restore_all > found; cmp found kept
    {}$works; keys=(-k next); restore_all > found; cmp found kept; counterchain verify -q box -k next
    if counterchain list box -k key &> found; then echo the old key works; fi
    set -- box/keys/*; (($# == 2)); strays)",
                               rekey));
}

TEST_F(ArchiveKills, OfAMigration) {
  take_sample("archive-1");
  ok(R"($extract; mkdir was; flat out > was/0000000000000000; rm -r tree; mv out tree
        echo new > tree/new; mv box start)");
  kill_coordinator(update, 40, R"(
    restore_all > found; grep -qx 0000000000000000 found
    # Programs for format 1 are barred before there is anything for them to delete.
    [[ -f box/journal ]] || diff -r -x lock -x unfinished -x '.*' start box
    $update; $verify -q; restore_all > found; grep -qx 0000000000000000 found; strays
    for pack in start/packs/*; do cmp $pack box/${pack#start/}; done)");
}

TEST_F(ArchiveKills, OfAWorkerInAFirstRun) { kill_workers("", 20); }

TEST_F(ArchiveKills, OfAWorkerInAnUpdate) {
  prepare_update(mebibyte);
  write_random("tree/big", 4 * mebibyte + 5, 4);
  kill_workers("--update --delete", 20);
}

TEST_F(ArchiveKills, AfterAFullDiskOnlyTheRestIsRead) {
  const std::string alone = "counterchain archive tree -o box -k key --threads 1";
  write_random("tree/big", 40 * mebibyte);
  refused("ODD_COUNT=50 later on full " + alone, 3, "No space left");
  EXPECT_EQ(ok("find box -name '*.tmp' -o -name lock"), "");
  for (const char* command :
       {"verify box -k key", "list box -k key", "inspect box", "extract box -k key -o out",
        "snapshots box -k key", "prune box -k key --keep-last 1"}) {
    refused(std::string("counterchain ") + command, 1, "never finished");
  }
  ok("cp -r box halfway");
  EXPECT_LT(std::stoull(field_after(alone, "bytes_read")), 31 * mebibyte);
  expect_whole();
  // Of a file that has changed since, the cells that still match are kept.
  EXPECT_LT(new_bytes_of("rm -r box; mv halfway box; printf x 1<> tree/big; " + alone),
            32 * mebibyte);
  expect_whole();
}

TEST_F(ArchiveKills, ARecordThatWasCutOffIsClearedAwayAndAnothersIsKept) {
  for (const std::string keys : {"-k key", "-r key.pub"}) {
    ok("rm -rf box");
    run_out_of_space(keys);
    ok("set -- box/unfinished/*; truncate -s 0 $1; truncate -s -1 $2; cp -r box halfway");
    ok("counterchain archive tree -o box " + keys);
    expect_whole();
    ok("rm -r box; mv halfway box");
  }
  // With a new key of its own, this is another host.
  const std::string whole = ok("rm -r .local; find box/unfinished -type f -size +0 | sort");
  EXPECT_EQ(ok("counterchain archive tree -o box -r key.pub; find box/unfinished -type f | sort"),
            whole);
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
