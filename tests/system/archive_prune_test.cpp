#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class ArchivePruning : public WithKey {
 protected:
  // Three snapshots. Only the first has `gone`, which shares a pack with `kept`.
  void make_three_nights() const {
    write_random("tree/gone", 900'000);
    write_random("tree/kept", 100'000, 2);
    ok(R"(ln tree/kept tree/twin; $archive; remember; rm tree/gone
          for night in 2 3; do seq $night 9000 > tree/note; $update --delete; remember; done)");
  }
};

TEST_F(ArchivePruning, EachRuleKeepsWhatItNames) {
  ok(R"(for time in 2026-11-15T12 2026-12-20T12 2026-12-27T12 2026-12-28T12 2027-01-03T12 2027-01-03T23 2027-01-04T06 2027-01-04T12; do
          echo $((++night)) > tree/note; dated $time:00Z $update
        done; mv box start)");
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"UTC0", "--keep-last 2", "7 8"},
      {"UTC0", "--keep-last 99", "1 2 3 4 5 6 7 8"},
      {"UTC0", "--keep-daily 3", "4 6 8"},
      {"EET-2", "--keep-daily 3", "4 5 8"},
      {"UTC0", "--keep-weekly 3", "3 6 8"},
      {"UTC0", "--keep-monthly 9", "1 4 8"},
      {"UTC0", "--keep-last 2 --keep-weekly 2 --keep-monthly 2", "4 6 7 8"},
      {"UTC0", "--snapshot latest", "1 2 3 4 5 6 7"},
      {"UTC0", "--snapshot 2026-12-25", "1 3 4 5 6 7 8"}};
  for (const auto& [zone, rules, nights] : cases) {
    EXPECT_EQ(ok(fmt::format(R"(rm -rf box; cp -r start box; TZ={} $prune {} 2>&1; strays
      for id in $(ids); do counterchain extract box -k key note -o - --snapshot $id; done | xargs)",
                             zone, rules)),
              std::string(nights) + "\n")
        << rules;
  }
}

TEST_F(ArchivePruning, EachHostAndSourceIsCountedApart) {
  ok(R"(mkdir other; echo 1 | tee tree/note other/note
        for source in tree tree other other tree tree; do counterchain archive $source -o box -k key --update --delete; done
        for id in $(ids | sed -n 1,2p); do
          index_of $id | awk '$1 == "run" { $4 = "faraway" } 1' > text; seal_index $id < text
        done)");
  const std::string kept = ok("ids | sed -n 2~2p");
  EXPECT_EQ(ok("$prune --keep-last 1; ids; $verify"), kept);
}

TEST_F(ArchivePruning, ItNeedsOneKindOfRuleAndLeavesASnapshot) {
  ok("echo 1 > tree/note; $archive");
  const std::string before = contents();
  refused(prune, 2, "no rule says what to keep");
  refused(prune + " --keep-last 0", 2, "--keep-last");
  refused(prune + " --keep-last 1 --snapshot latest", 2, "both what to keep and what to drop");
  refused(prune + " --snapshot latest", 2, "the only snapshot");
  refused(prune + " --snapshot 1", 2, "four digits");
  EXPECT_EQ(contents(), before);
}

TEST_F(ArchivePruning, ItFreesTheSpaceAndMergesPacksOnEveryPlacement) {
  make_three_nights();
  const Worker worker = start_worker("--insecure --threads 2 --share .", "127.0.0.1:0", "logged");
  const std::string cluster = " --insecure --workers " + worker.address;
  const std::string kept = ok("mv box start; cp -r start box; ids | tail -n 2");
  for (const std::string& placement :
       {std::string(), std::string(" --local 2"), cluster, cluster + " --shared .",
        cluster + " --shared . --recheck"}) {
    ok("rm -rf box writes-*; cp -r start box");
    const std::uint64_t before = size_of_packs();
    const std::uint64_t freed =
        std::stoull(field_after("$prune --keep-last 2" + placement, "bytes_freed"));
    EXPECT_GT(freed, 900'000);
    EXPECT_EQ(freed, before - size_of_packs());
    EXPECT_EQ(exists("writes-" + std::to_string(worker.process->id())),
              placement.find("--shared") != std::string::npos);
    EXPECT_EQ(ok("restore_all; $verify; strays; spare_packs"), kept);
    EXPECT_EQ(ok("jq -r '.kept[]' stats"), kept);
    EXPECT_EQ(ok("jq '.dropped | length' stats; ls box/packs | wc -l; ls box/keys | wc -l"),
              "1\n1\n6\n");
  }
  const std::string before = contents();
  ok("$prune --keep-last 2");
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(new_bytes_of(update), 0);
}

TEST_F(ArchivePruning, ADryRunChangesNothing) {
  make_three_nights();
  const std::string before = contents();
  EXPECT_EQ(ok("$prune --keep-last 2 --dry-run --stats stats | cut -c-22"),
            ok("ids | sed '1s/^/drop  /; 2,$s/^/keep  /'"));
  EXPECT_EQ(ok("jq .bytes_freed stats"), "900000\n");
  EXPECT_EQ(contents(), before);
}

TEST_F(ArchivePruning, OnAFullDiskItFreesWhatTakesNoRewriting) {
  write_random("tree/early", 500'000, 3);
  ok("$archive; rm tree/early");
  write_random("tree/gone", 900'000);
  write_random("tree/kept", 100'000, 2);
  ok("$update --delete; rm tree/gone; $update --delete; remember");
  refused("ODD_COUNT=1 on full $prune --keep-last 1", 3, "do not name them again");
  EXPECT_EQ(ok("restore_all | wc -l; strays"), "1\n");
  EXPECT_LT(size_of_packs(), 1'100'000);
  ok("$prune --keep-last 1");
  EXPECT_LT(size_of_packs(), 110'000);
  expect_whole();
}

TEST_F(ArchivePruning, OnADiskThatIsNearlyFullEachRoundMakesRoomForTheNext) {
  if (run("unshare -rm mount -t tmpfs none tree").status != 0) {
    GTEST_SKIP() << "this needs a mount namespace";
  }
  ok(R"(for name in {1..8}{a,b}; do head -c 512K /dev/urandom > tree/$name; done
        $archive --pack-size 1MiB; rm tree/?b; $update --delete; mkdir small)");
  write(
      "script",
      "mount -t tmpfs -o size=9M none small; cp -r box small; counterchain prune small/box -k key "
      "--keep-last 1; rm -r box; cp -r small/box .");
  ok("unshare -rm bash -e script");
  EXPECT_LT(size_of_packs(), 4'300'000);
  expect_whole();
}

TEST_F(ArchivePruning, OneThatWasKilledLeavesNothingTwiceOnceItIsRepeated) {
  make_three_nights();
  EXPECT_EQ(ok(R"(mv box start
    for ((count = 1; ; ++count)); do
      rm -rf box; cp -r start box
      ! ODD_COUNT=$count on fatal $prune --keep-last 2 || break
      $prune --keep-last 2; strays
      (($(cat box/packs/* | wc -c) < 150000)) || echo twice at $count
    done; ((count > 10)))"),
            "");
}

TEST_F(ArchivePruning, OnesThatAreKilledLeaveNoPileOfPacks) {
  make_three_nights();
  EXPECT_EQ(ok(R"(for count in {1..30} {30..1}; do
      ODD_COUNT=$count on fatal $prune --keep-last 2 || true
      (($(cat box/packs/* | wc -c) < 1200000)) || echo piled at $count
    done)"),
            "");
}

TEST_F(ArchivePruning, ATwinThatThereIsNoRoomToMendStopsNoDropping) {
  write_random("tree/early", 500'000);
  ok("$archive; rm tree/early; seq 300 | split -l 1 - tree/; $update --delete; remember; rm "
     "box/snapshots/$(latest)");
  refused("ODD_COUNT=1 on full $prune --keep-last 1", 3, "No space left");
  EXPECT_LT(size_of_packs(), 10'000);
  EXPECT_EQ(ok("$prune --keep-last 1; restore_all | wc -l; strays"), "1\n");
}

TEST_F(ArchivePruning, HostsAndSourcesThatChangeTheirNamesCanBeGivenOne) {
  ok("echo 1 > tree/note; for pod in 1 2 3 4; do $update --host-name pod$pod; done");
  EXPECT_THAT(run(prune + " --keep-last 1").err, HasSubstr("--host-name"));
  ok(R"(rm -r box; for day in 1 2; do
          cp -a tree day$day; counterchain archive day$day -o box -k key --update --host-name pod --source-name daily
        done; $prune --keep-last 1)");
  EXPECT_EQ(of_snapshots("[.host, .source]"), R"([["pod","daily"]])");
  refused(update + " --host-name ''", 2, "--host-name");
}

// Its writes are garbled from each of its changes on, in turn.
TEST_F(ArchivePruning, NothingIsDeletedUntilAllThatIsNewReadsBack) {
  make_three_nights();
  const std::string all = ok("ids; mv box start");
  std::string complaints;
  for (int change = 1; !HasFailure(); ++change) {
    const Outcome outcome = run(fmt::format(
        "rm -rf box; cp -r start box; ODD_COUNT={} on garbled $prune --keep-last 2", change));
    if (outcome.status == 0) {
      break;
    }
    complaints += outcome.err;
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(ok("restore_all"), all) << change;
  }
  for (const char* what : {"keys/[^\n]*", "a new pack", "snapshots/[^\n]*"}) {
    EXPECT_THAT(complaints, testing::ContainsRegex(what + std::string(" does not read back")));
  }
  ok("restore_all; $verify");
}

TEST_F(ArchivePruning, ASnapshotThatCannotBeReadStopsItUntilThatIsDropped) {
  make_three_nights();
  ok("for id in $(ids | sed -n 1,2p); do truncate -s -1 box/snapshots/$id*; done");
  const std::string before = contents();
  refused(prune + " --keep-last 3", 1, "nothing has been deleted");
  refused(prune + " --snapshot latest", 1, "nothing has been deleted");
  EXPECT_EQ(contents(), before);
  const std::uint64_t size = size_of_packs();
  EXPECT_THAT(run(prune + " --snapshot $(ids | sed -n 1p)").err, HasSubstr("freeing no space"));
  EXPECT_EQ(size_of_packs(), size);
  ok(prune + " --snapshot $(ids | sed -n 1p)");
  EXPECT_LT(size_of_packs(), 200'000);
  expect_whole();
}

TEST_F(ArchivePruning, OlderSnapshotsStayWhileTheNewestLacksAPack) {
  make_three_nights();
  ok("rm $(pack_of note)");
  const std::string before = contents();
  refused(prune + " --keep-last 1", 1, "nothing has been deleted");
  EXPECT_EQ(contents(), before);
  ok("$update; $prune --keep-last 1");
  expect_whole();
}

TEST_F(ArchivePruning, ADamagedPackIsNotRewrittenAsIfItWereSound) {
  make_three_nights();
  const std::string pack = pack_of("kept");
  flip_byte(pack, 950'000);
  EXPECT_THAT(run(prune + " --keep-last 2").err, HasSubstr("cannot free unused space"));
  flip_byte(pack, 950'000);
  EXPECT_EQ(ok("restore_all | wc -l; $verify"), "2\n");
}

TEST_F(ArchivePruning, AnInterruptedRunCanGoOnForAWeek) {
  ok("echo 1 > tree/note; $archive");
  run_out_of_space();
  ok("$prune --keep-last 1; cp -a box kept; dated '8 days' $prune --keep-last 1");
  EXPECT_EQ(ok("strays; spare_packs; ls box/keys | wc -l"), "2\n");
  EXPECT_LT(new_bytes_of("rm -r box; mv kept box; $update"), 11 * mebibyte);
  expect_whole();
}

}  // namespace
}  // namespace counterchain::test
