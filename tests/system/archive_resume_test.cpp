#include <csignal>

#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

class ArchiveResuming : public WithKey {
 protected:
  static constexpr std::uint64_t total = 9 * mebibyte + 4'000'000;

  // Packs are extracted in the order in which they were finished, and the tests count on the small
  // files coming first. So one thread makes them.
  ArchiveResuming() {
    ok(R"sh(mkdir -p tree/a/deep tree/b; head -c 4000000 /dev/urandom | split -b 100000 - tree/a/
      head -c 9M /dev/urandom > tree/b/big; ln tree/a/aa tree/b/link; ln -s big tree/b/symlink
      touch tree/a/deep/empty; chmod 555 tree/a/deep
      counterchain archive tree -o box -k key --threads 1 --pack-size 2MiB)sh");
  }

  // Once it has recorded some of its work, and has stalled in the large file.
  void cut_off(const std::string& command, int signal) const {
    const auto job = start("ODD_COUNT=50 on stalled exec " + command + " --threads 1");
    ASSERT_TRUE(eventually([&] {
      return exists("stalled") && run("ls out/.c*/.c*-progress.tmp | grep -v entry").status == 0;
    }));
    job->signal(signal);
    job->wait();
    ok("rm stalled");
  }

  void expect_restored() const {
    EXPECT_EQ(ok("rsync -anciHAX --delete --modify-window=-1 tree/ out/"), "");
  }
};

TEST_F(ArchiveResuming, TheSameCommandGoesOnWithAnyNodes) {
  for (const auto& [signal, nodes] :
       {std::pair(SIGTERM, ""), {SIGKILL, " --local 2 --shared ."}, {SIGINT, " --local 1"}}) {
    SCOPED_TRACE(signal);
    cut_off(extract, signal);
    EXPECT_EQ(ok("ls out; stat -c %a out/.c*"), "700\n");
    EXPECT_LT(new_bytes_of(extract + nodes), total - mebibyte);
    expect_restored();
    ok("chmod -R u+w out; rm -r out");
  }
}

TEST_F(ArchiveResuming, WhatHasGoneOrChangedSinceIsWrittenAgain) {
  cut_off(extract, SIGKILL);
  ok("cd out/.c*; rm .c*/aa; find . -name '*-parts.tmp' -delete; echo more >> $(ls .c*/ab); touch "
     "$(dirname .c*/ac)/stray");
  EXPECT_LT(new_bytes_of(extract), total);
  expect_restored();
}

TEST_F(ArchiveResuming, AFileThatWasCutSinceIsWrittenAgain) {
  cut_off(extract, SIGKILL);
  ok("find out -name '*-parts.tmp' | xargs truncate -s 1; " + extract);
  expect_restored();
}

TEST_F(ArchiveResuming, WhatChangesAfterAllWereWholeIsNeverTakenForAMember) {
  // Until just after the record that has no ranges.
  prelude += R"sh(kill_before_naming() {
      for ((count = 1; count < 40; ++count)); do
        rm -rf out; eval "$1"
        ! ODD_COUNT=$count on fatal $extract a/aa a/ab --threads 1 $2
        [[ $(stat -c %s out/.c*/.counterchain-progress.tmp) != 56 ]] || return 0
      done 2> said
      return 1
    }
  )sh";
  const std::string again =
      "; $extract a/aa a/ab $flags; cmp out/a/aa tree/a/aa; cmp out/a/ab tree/a/ab";
  ok("kill_before_naming :; rm out/.c*/.c*/ab" + again);
  ok("kill_before_naming :; head -c 100000 /dev/zero > $(ls out/.c*/.c*/ab)" + again);
  ok(R"sh(mkdir old; head -c 100000 /dev/zero | tee old/aa > old/ab; touch -r tree/a/aa old/aa; touch -r tree/a/ab old/ab
    flags=--force; kill_before_naming 'mkdir out; cp -a old out/a; sleep 0.02' --force; rm -r out/a/.c*)sh" +
     again);
  refused(
      "kill_before_naming :; rm -r out/.c*/.c*-entry-*; mkdir -m 700 out/a; echo mine > out/a/aa; "
      "touch out/a/ab; $extract a/aa a/ab",
      2, "already exists");
  EXPECT_EQ(ok("stat -c %a out/a"), "700\n");
}

TEST_F(ArchiveResuming, NoDirectoryEndsMoreOpenThanItWasStored) {
  ok("chmod 700 tree tree/b; " + update);
  cut_off(extract, SIGTERM);
  EXPECT_EQ(ok("echo log > out/job.log; mkdir -m 755 out/b; " + extract + "; stat -c %a out out/b"),
            "700\n700\n");
}

TEST_F(ArchiveResuming, ATargetThatItsUserHasClosedOrFilledMeanwhileStaysClosed) {
  for (const char* change : {"chmod 700 out", "echo mine > out/mine"}) {
    cut_off("sh -c 'umask 27; exec \"$@\"' - " + extract, SIGTERM);
    ok(change);
    const std::string mode = ok("stat -c %a out");
    EXPECT_EQ(ok(extract + "; stat -c %a out; chmod -R u+w out; rm -r out"), mode) << change;
  }
}

TEST_F(ArchiveResuming, WhatIsInAHiddenDirectoryThatWasOpenToOthersIsNotBelieved) {
  cut_off(extract, SIGTERM);
  EXPECT_EQ(new_bytes_of("chmod 777 out/.c*; " + extract), total);
  expect_restored();
}

TEST_F(ArchiveResuming, DeployedWorkersGetNoWayToFinishedFiles) {
  cut_off(extract, SIGTERM);
  const Worker worker = start_worker("--insecure --share .", "127.0.0.1:0", "stalled");
  const auto job = start("exec " + extract + " --insecure --shared . --workers " + worker.address);
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  EXPECT_EQ(ok("find out/.c* -type d -perm /077; touch go"), "");
  EXPECT_EQ(job->wait().status, 0);
  expect_restored();
}

TEST_F(ArchiveResuming, ForceReplacesWhatHasComeInBetween) {
  cut_off(extract + " --force", SIGTERM);
  ok(extract + " a/ab; echo changed > out/a/ab; " + extract + " --force; diff -r tree out");
}

TEST_F(ArchiveResuming, AWarningOfTheRunBeforeIsRepeated) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "only root can give a file away";
  }
  ok("chown 12345 tree/a/ab; " + update);
  cut_off("setpriv --bounding-set=-chown " + extract, SIGTERM);
  EXPECT_THAT(run(extract).err, testing::HasSubstr("cannot restore the owner of a/ab"));
}

TEST_F(ArchiveResuming, ADamagedRecordOrAnotherSnapshotStartsAfresh) {
  for (const char* change :
       {"printf x | dd of=$(ls out/.c*/.counterchain-progress.tmp) bs=1 seek=57 conv=notrunc",
        "head -c 100000 /dev/urandom > tree/a/aa; $update"}) {
    cut_off(extract, SIGTERM);
    ok(change);
    EXPECT_EQ(new_bytes_of(extract), total) << change;
    expect_restored();
    ok("chmod -R u+w out; rm -r out");
  }
}

TEST_F(ArchiveResuming, AnotherMemberMayComeInBetweenAndShareANewDirectory) {
  cut_off(extract + " a b/big b/link", SIGKILL);
  ok(extract + " b/symlink");
  EXPECT_LT(new_bytes_of(extract + " b/link ./a/ b/big"), total);
  EXPECT_EQ(ok("rsync -anciHAXO --delete tree/ out/"), "");
}

TEST_F(ArchiveResuming, TheSameCommandCannotRunTwiceAtOnce) {
  const auto first = start("on stalled exec " + extract);
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  refused(extract, 2, "another run is writing to out");
  ok("touch go");
  EXPECT_EQ(first->wait().status, 0);
  expect_restored();
}

TEST_F(ArchiveResuming, AHiddenDirectoryOfAnotherUsersIsNotUsed) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "only root can give a directory away";
  }
  cut_off(extract, SIGTERM);
  ok("chown 12345 out/.c*");
  refused(extract, 3, "belongs to another user");
}

TEST_F(ArchiveResuming, AKillAtAnyChangeNamesNoPartAndLosesNothing) {
  ok("rm tree/a/a[c-z] tree/a/b?; truncate -s 3000 tree/b/big; echo top > tree/top; $update "
     "--delete");
  // Into a new directory, over an older tree, and where no directory can be renamed.
  for (const auto& [before, flags] :
       {std::pair("true", ""),
        {"cp -r tree out; rm -f out/a/ab; echo old > out/top", "--force"},
        {"export ODD_ALSO=plain", ""}}) {
    const std::string kills = ok(fmt::format(R"sh(
      for ((count = 1; ; ++count)); do
        [[ ! -e out ]] || chmod -R u+w out; rm -rf out; {0}
        ! ODD_COUNT=$count on fatal $extract {1} --threads 1 || break
        [[ ! -e out/top ]] || grep -qx 'top\|old' out/top
        [[ ! -e out/a/ab ]] || cmp out/a/ab tree/a/ab
        # Once its plan has gone, it has as good as ended.
        flags=; compgen -G 'out/.c*/.c*-plan.tmp' > /dev/null || ! [[ -e out/top ]] || flags=-O
        $extract {1} || [[ $flags ]]
        rsync -anciHAX $flags --delete tree/ out/ >&3
      done 3>&1 2> said
      echo "$count")sh",
                                             before, flags));
    EXPECT_THAT(kills, testing::MatchesRegex("[1-9][0-9]\n")) << read("said");
  }
}

TEST_F(ArchiveResuming, MembersComeBackBelowAMountPoint) {
  if (run("unshare -m true").status != 0) {
    GTEST_SKIP() << "this user cannot mount";
  }
  for (const char* nodes : {"", "--local 2 --shared ."}) {
    EXPECT_EQ(ok(fmt::format(R"sh(rm -rf out; mkdir -p out/a out/b; unshare -m sh -ec "
        mount -t tmpfs none out/a; mount --bind out/b out/b; $extract {}; diff -r tree out")sh",
                             nodes)),
              "");
  }
}

}  // namespace
}  // namespace counterchain::test
