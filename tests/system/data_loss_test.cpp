#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

// Storage that fails or misleads, and sources that are not what they seem.
class Mishaps : public WithTree {
 protected:
  Mishaps() { ok("counterchain keygen -o other; " + seal + "tree/note"); }

  const std::string seal = "counterchain encrypt -k key -o sealed --force ";
};

TEST_F(Mishaps, ARenameThatRemovesItsTargetLeavesTheNewFileAndNamesIt) {
  refused("on lossy counterchain rekey -k key --new-key other sealed", 3, "kept as sealed.new");
  EXPECT_EQ(ok("counterchain decrypt -k other sealed.new"), "first");
  ok(archive + "; " + extract);
  refused("on lossy " + extract + " note --force", 3, "kept as out/note.new");
  EXPECT_EQ(read("out/note.new"), "first");

  const Outcome outcome = run("echo old > out/note; on lossy " + extract + " note --force");
  EXPECT_THAT(outcome.err, HasSubstr("kept as out/.counterchain-"));
  EXPECT_EQ(ok("cat out/.counterchain-*/.counterchain-entry-*"), "first");
}

TEST_F(Mishaps, AFileIsSyncedAgainOnceItHasItsName) {
  EXPECT_EQ(ok("on synced counterchain encrypt -k key tree/note -o new; cat steps; rm steps"),
            "file link file directory ");
  EXPECT_EQ(ok("on synced " + seal + "tree/note; cat steps"),
            "file link file rename file directory ");
}

TEST_F(Mishaps, AFailedSyncFailsTheJob) {
  refused("on worn counterchain encrypt -k key tree/note > redirected", 3, "Input/output error");
  refused("on shaky " + seal + "tree/note", 3, "Input/output error");
  const std::string packs = ok(archive + "; find box/packs -type f | xargs");
  refused("touch tree/big; on shaky " + update, 3, "Input/output error");
  ok("ls " + packs);
  refused("on worn " + extract, 3, "Input/output error");
  EXPECT_FALSE(exists("out/note"));
  refused("on shaky " + extract, 3, "Input/output error");
}

TEST_F(Mishaps, AnotherUsersWriteErrorFailsNoExtraction) {
  const Worker worker = start_worker("--insecure --share .", "127.0.0.1:0", "crowded");
  ok("truncate -s 3M tree/docs/a; ln tree/big tree/link; " + archive);
  for (const std::string& placement :
       {std::string(), " --shared . --insecure --workers " + worker.address}) {
    EXPECT_EQ(ok("rm -rf out; on crowded " + extract + placement + "; rsync -anciH tree/ out/"),
              "");
  }
}

TEST_F(Mishaps, AStalledWorkerCannotReachAnExtractedFile) {
  const Worker stalled = start_worker("--insecure --threads 1 --share .", "127.0.0.1:0", "stalled");
  const Worker sound = start_worker("--insecure --threads 1 --share .");
  ok(fmt::format(
      "{}; {} --timeout 2 --shared . --insecure --workers {},{}; diff -r tree out; test -e stalled",
      archive, extract, stalled.address, sound.address));
  EXPECT_EQ(ok(fmt::format("find /proc/{}/fd -lname '*/out/*' ! -lname '* (deleted)'",
                           stalled.process->id())),
            "");
  EXPECT_NE(ok(fmt::format("find /proc/{}/fd -lname '*/out/*'", stalled.process->id())), "");
}

TEST_F(Mishaps, WorkersThatWaitForTheirStorageAreWaitedFor) {
  const Worker worker = start_worker("--insecure --threads 1 --share .", "127.0.0.1:0", "stalled");
  const auto job = start("exec " + seal + "tree/big --timeout 2 --shared . --insecure --workers " +
                         worker.address);
  ASSERT_TRUE(eventually(
      [&] { return job->err().find("waiting for the shared storage") != std::string::npos; }));
  write("go", "");
  EXPECT_EQ(job->wait().status, 0);
  ok("counterchain decrypt -k key sealed | cmp - tree/big; rm go");
  refused(seal + "tree/big --timeout 1 --shared . --insecure --workers " + worker.address, 4,
          "seconds for the shared storage");
}

TEST_F(Mishaps, FilesWithOneInodeNumberKeepTheirOwnBytes) {
  ok(R"(rm -r tree/*; echo one > tree/a; echo two > tree/c; ln tree/a tree/b; ln tree/c tree/d
        touch -d 2020-01-01 tree/*)");
  ok("on alike " + archive + "; " + extract);
  EXPECT_EQ(ok("cat out/*; test out/a -ef out/b"), "one\none\ntwo\ntwo\n");
}

TEST_F(Mishaps, AKernelWithoutStatxWillDo) {
  ok("on ancient " + seal + "tree/note; on ancient " + archive + "; on ancient " + extract);
  ok("echo more >> tree/note; on ancient " + update);
  expect_whole();
}

TEST_F(Mishaps, AFileThatClaimsToBeEmptyIsNotStoredSo) {
  refused("counterchain archive -k key /proc/version -o box", 3, "more than the 0 bytes");
  EXPECT_EQ(listing(), "");
}

TEST_F(Mishaps, AttributesThatCannotBeListedDoNotStopTheContent) {
  const Outcome outcome = run("on secretive " + archive);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err,
              HasSubstr("cannot read the attributes of tree: Permission denied (and 6 more"));
  expect_whole();
}

TEST_F(Mishaps, AnEmptySourceReplacesNoArchive) {
  ok(archive + "; mkdir -p empty/folder");
  const std::string before = contents();
  refused("counterchain archive empty -o box -r key.pub --force", 2, "is it mounted?");
  EXPECT_EQ(contents(), before);
}

TEST_F(Mishaps, DeleteKeepsTheFilesOfADiskThatIsNotMounted) {
  if (run("unshare -rm mount -t tmpfs none tree").status != 0) {
    GTEST_SKIP() << "this needs a mount namespace";
  }
  write("script",
        "mount -t tmpfs none tree/disk; echo 1 > tree/disk/work; " + update + " --delete");
  ok("rm -r tree/big tree/docs; mkdir tree/disk; unshare -rm bash -e script");
  for (const std::string& change :
       {std::string(":"), "echo 2 > tree/disk/stray; " + update + " --drop-missing-disks",
        std::string("rm -r tree/disk")}) {
    refused(change + "; " + update + " --delete", 3, "the disk at tree/disk is not mounted");
    EXPECT_THAT(listing(), HasSubstr("disk/work"));
  }
  write("hollow", "mount -t tmpfs none tree/disk; " + update + " --delete");
  refused("mkdir tree/disk; unshare -rm bash -e hollow", 3, "not mounted or is empty");
  refused(archive + " --force", 3, "the disk at tree/disk is not mounted");
  EXPECT_EQ(ok("$prune --keep-last 1; $extract disk/work; cat out/disk/work"), "1\n");
  ok("unshare -rm bash -e script");
  EXPECT_EQ(listing(), "disk disk/work note");
  write("without", "mount -t tmpfs none tree/disk; echo 1 > tree/disk/work; " + archive +
                       " --force --exclude disk");
  ok("unshare -rm bash -e without");
  EXPECT_EQ(listing(), "note");
  for (const char* flags : {" --update --delete", " --force"}) {
    ok("unshare -rm bash -e script; " + archive + flags + " --drop-missing-disks; " + archive +
       flags);
    EXPECT_EQ(listing(), "disk note");
  }
}

TEST_F(Mishaps, AnOutputOnAnotherHostIsRefused) {
  ok(archive);
  for (const char* command : {"archive tree", "extract box", "encrypt tree/note"}) {
    for (const char* place : {"me@host:backup", "host:backup", "me@10.0.0.12:2026"}) {
      refused(fmt::format("counterchain {} -k key -o {}", command, place), 2, "another host");
      EXPECT_FALSE(exists(place));
    }
  }
  ok("for name in ./me@host:backup tree/a:b at-10:30 2026-01-02T10:30:00.cch; do counterchain "
     "encrypt -k key tree/note -o $name; done");
}

TEST_F(Mishaps, RekeyLocksNobodyOutByASlip) {
  const std::string own = ok("sed -n '1s/.* //p' key");
  const std::string others = ok("sed -n '1s/.* //p' other");
  ok(archive);
  for (const std::string name : {"sealed", "box"}) {
    const std::string rekey = "counterchain rekey -k key --new-recipient other.pub " + name;
    refused(rekey, 2, "would no longer open");
    EXPECT_EQ(
        run(rekey + " --new-recipient key.pub").err,
        fmt::format("gains access: recipient {}keeps access: recipient {}loses access: nobody\n",
                    others, own));
    EXPECT_THAT(run(rekey + " --force --trust-archive").err,
                HasSubstr("loses access: recipient " + own));
    ok("counterchain verify -k other " + name);
  }
  ok("counterchain rekey -k other --new-recipient key.pub sealed -o copy");
}

TEST_F(Mishaps, AnyCommandThatFailsFailsTheDump) {
  for (const char* command : {"(echo part; exit 3) | cat", "echo part; (exit 3); echo rest"}) {
    refused(fmt::format("{} --from-command '{}'", seal, command), 3, "status 3");
  }
  EXPECT_EQ(ok("counterchain decrypt -k key sealed"), "first");
  EXPECT_EQ(ok(seal + "--from-command '{ yes a || true; } | head -n 1 | tr a b'; counterchain "
                      "decrypt -k key sealed"),
            "b\n");
}

TEST_F(Mishaps, NoMemberReplacesAnotherWhereCaseIsIgnored) {
  write("script", R"(
    truncate -s 16M image; mkdir stick; mkfs.exfat image >&2 && device=$(losetup -f --show image) || exit 77
    trap 'umount stick; losetup -d $device' EXIT
    mount.exfat-fuse $device stick >&2 || exit 77
    for _ in 1 2; do
      counterchain extract -k key box -o stick --force; echo $?; grep -r . stick | sort
    done)");
  ok("rm -r tree/*; cd tree; mkdir Dir dir; for f in Name name Dir/a dir/a; do echo $f > $f; done");
  const Outcome outcome = run(archive + "; unshare -m true || exit 77; unshare -m bash script");
  if (outcome.status == 77) {
    GTEST_SKIP() << "this needs root, exfatprogs and exfat-fuse";
  }
  const std::string once = "3\nstick/Dir/a:Dir/a\nstick/Name:Name\n";
  EXPECT_EQ(outcome.out, once + once);
}

}  // namespace
}  // namespace counterchain::test
