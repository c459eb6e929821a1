#include <fcntl.h>
#include <sys/mman.h>

#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

// Sources that change, between runs and during them, and what storing them costs.
using ArchiveSources = WithTree;

constexpr std::uint64_t one_cell = 256 * kibibyte;

TEST_F(ArchiveSources, AChangeCostsOnlyItsCellsOnEveryPlacement) {
  const Worker worker = start_worker("--insecure --threads 2 --share .");
  const std::pair<const char*, std::uint64_t> changes[] = {
      {"chmod -R g+w tree", 0},
      {"ln tree/big tree/also", 0},
      {"mv tree/docs tree/papers; mv tree/big tree/large", 0},
      {"rm tree/also; touch tree/large", 0},
      {"echo line >> tree/large", 10},
      {"printf xy | dd of=tree/large bs=1 seek=3000000 conv=notrunc", one_cell},
      {"mv tree/large tree/rotated; echo line >> tree/rotated", 15},
      {"truncate -s 5M tree/rotated", 0}};
  ok("cp -a tree start");
  for (const std::string& placement : {std::string(), std::string(" --local 2"),
                                       " --shared . --insecure --workers " + worker.address}) {
    const std::string store =
        "later counterchain archive tree -o box -k key --update --delete" + placement;
    ok("rm -rf box tree; cp -a start tree; " + store);
    for (const auto& [change, bytes] : changes) {
      const std::uint64_t before = size_of_packs();
      EXPECT_EQ(new_bytes_of(change + ("; " + store)), bytes) << change << placement;
      EXPECT_LE(size_of_packs() - before, bytes == 0 ? 0 : bytes + kibibyte);
    }
    expect_whole();
  }
}

TEST_F(ArchiveSources, AGrowingLogIsStoredUpToItsSizeAtTheStart) {
  const Outcome outcome = run("mv tree/big tree/busy; cp tree/busy before; on growing $archive");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  // The reading that counts starts after the one that has found it changed.
  EXPECT_EQ(ok(R"sh($extract; size=$(stat -c %s before); cmp -n $size out/busy before
    cmp -n $(stat -c %s out/busy) out/busy tree/busy; tail -c +$((size + 1)) out/busy | uniq
    (($(stat -c %s out/busy) < $(stat -c %s tree/busy))))sh"),
            "line\n");
  EXPECT_LT(new_bytes_of(update), kibibyte);
  expect_whole();
}

TEST_F(ArchiveSources, AFileThatChangesWhileItIsReadIsReadAgain) {
  EXPECT_EQ(ok("echo before > tree/busy; on edited $archive; cat tree/busy"), "\001efore\n");
  expect_whole();
}

TEST_F(ArchiveSources, AFileThatVanishesFailsNoRun) {
  ok("$archive; echo more >> tree/note; echo 1 > tree/new; ln tree/new tree/twin");
  const auto job = start("on stalled $update --delete --stats stats");
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  ok("rm -r tree/note tree/new tree/docs/old; touch go");
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(ok("jq -c '[.files, .files_failed]' stats; $extract; cat out/twin"), "[3,0]\n1\n");
  EXPECT_EQ(listing(), "big docs docs/a docs/old twin");
}

TEST_F(ArchiveSources, AFileThatIsUnreadableOrNeverRestsFailsAloneAndKeepsItsEarlierVersion) {
  ok("rm tree/big");
  for (const std::string keys : {"-k key", "-r key.pub"}) {
    const std::string store = "counterchain archive tree -o box --update " + keys;
    ok("rm -rf box before out; echo calm > tree/busy; " + store +
       "; cp -a tree before; echo more | tee -a tree/{note,busy,docs/a}; chmod 0 tree/docs/a");
    const Outcome outcome = run("on restless " + without_privilege(store) + " --stats stats");
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("tree/busy changed while it was being read"));
    EXPECT_THAT(outcome.err, HasSubstr("tree/docs/a: Permission denied"));
    EXPECT_EQ(ok("jq -r '.snapshot, .files_failed, .failures[].path' stats"),
              ok("latest") + "2\nbusy\ndocs/a\n");
    EXPECT_THAT(ok("jq -r '.failures[1].cause' stats"), HasSubstr("Permission denied"));
    ok("$extract; cmp out/note tree/note; cmp out/busy before/busy; cmp out/docs/a before/docs/a");
    ok("chmod 600 tree/docs/a; " + store);
    EXPECT_EQ(of_snapshots(".files_failed"), "[0,2,0]");
    expect_whole();
  }
}

TEST_F(ArchiveSources, AFileThatCannotBeOpenedTwiceIsNotTakenForAHole) {
  refused("echo old > tree/busy; $archive; echo new > tree/busy; on elusive $update", 3,
          "tree/busy: No such file");
  EXPECT_EQ(ok("counterchain extract box -k key busy -o -"), "old\n");
}

TEST_F(ArchiveSources, AFileThatNeverRestsLeavesNoPacksBehind) {
  refused("rm -r tree/docs tree/note; mv tree/big tree/busy; on restless $archive", 3, "changed");
  EXPECT_EQ(ok("ls box/packs"), "");
}

TEST_F(ArchiveSources, ANewSourceOrHostTakesNoEntriesFromAnother) {
  ok("mkdir other; echo other | tee other/note other/own; chmod 0 other/note; $archive");
  refused(without_privilege("counterchain archive other -o box -k key --update --delete "
                            "--exclude docs"),
          3, "other/note");
  EXPECT_EQ(listing(), "own");
  ok("$update --delete --exclude docs --host-name second");
  EXPECT_EQ(listing(), "big note");
}

TEST_F(ArchiveSources, AKeptFileWhosePackIsLostIsNamed) {
  EXPECT_THAT(run("$archive; rm $(pack_of note) tree/note; $update").err,
              HasSubstr("is lost, and held files that are kept"));
}

TEST_F(ArchiveSources, StatsAreWrittenWhenARunFailsAsAWhole) {
  refused("$archive --stats stats; ODD_COUNT=1 on full $archive --force --stats stats", 3,
          "No space left");
  EXPECT_THAT(ok("jq -c '[.snapshot, .error]' stats"),
              testing::MatchesRegex(".null,.*No space left.*"));
}

// The second write finds its page dirty, and moves no time.
TEST_F(ArchiveSources, AWriteThroughAMappingIsFoundByTheNextUpdate) {
  const File file = File::open(directory / "tree/note", O_RDWR);
  void* page = mmap(nullptr, 1, PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
  ASSERT_NE(page, MAP_FAILED);
  *static_cast<char*>(page) = 'a';
  ok(archive);
  *static_cast<char*>(page) = 'b';
  munmap(page, 1);
  EXPECT_EQ(ok("later $update; $extract; cat out/note"), "birst");
}

TEST_F(ArchiveSources, CompressionHasLevelsAndSparesWhatLooksRandom) {
  const auto stored_with = [&](const std::string& flags) {
    const std::uint64_t stored =
        std::stoull(field_after("rm -rf box; $archive " + flags, "bytes_stored"));
    EXPECT_EQ(stored, size_of_packs());
    ok("rm -rf out; $extract; diff -r tree out");
    return stored;
  };
  EXPECT_EQ(stored_with(""), stored_with("--compression none"));
  ok(R"(rm -r tree/*; cat "$data"/../../docs/*.md > tree/text)");
  const std::uint64_t usual = stored_with("");
  EXPECT_LT(usual, read("tree/text").size() / 2);
  EXPECT_EQ(stored_with("--compression 1"), usual);
  EXPECT_LT(stored_with("--compression 9"), usual);
  EXPECT_GT(stored_with("--compression -5"), usual);
  EXPECT_GT(stored_with("--compression none"), read("tree/text").size());
  EXPECT_EQ(new_bytes_of(update + " --compression 9"), 0);
  for (const char* level : {"23", "-101", "fast"}) {
    refused(update + " --compression " + level, 2, "--compression");
  }
}

TEST_F(ArchiveSources, PacksHaveTheSizeAskedForWhateverTheThreads) {
  ok("head -c 6M /dev/urandom | base64 > tree/text");
  for (const std::string threads : {"1", "4"}) {
    const std::string sizes =
        ok("rm -rf box; counterchain archive tree -o box -k key --pack-size 1MiB --threads " +
           threads + R"sh(
      stat -c %s box/packs/* | awk '$1 < 2^20 { ++small } $1 > 1.3 * 2^20 { ++large } END { print small + 0, large + 0 }')sh");
    EXPECT_LE(std::stoi(sizes), 2 * std::stoi(threads)) << sizes;
    EXPECT_THAT(sizes, testing::EndsWith(" 0\n"));
    expect_whole();
  }
  EXPECT_EQ(field_after("rm -r box; $archive --pack-size 64MiB", "packs"), "1");
  refused(update + " --pack-size 100KiB", 2, "--pack-size");
}

TEST_F(ArchiveSources, OneFileSystemLeavesOutWhatIsMounted) {
  if (run("unshare -rm mount -t tmpfs none tree").status != 0) {
    GTEST_SKIP() << "this needs a mount namespace";
  }
  write("script", "mount -t tmpfs none tree/docs; echo 1 > tree/docs/work; " + update + " \"$@\"");
  ok("unshare -rm bash -e script --one-file-system");
  EXPECT_EQ(listing(), "big docs note");
  ok("unshare -rm bash -e script; unshare -rm bash -e script --one-file-system --delete");
  EXPECT_EQ(listing(), "big docs docs/work note");
}

TEST_F(ArchiveSources, ADryRunSaysWhatWouldChangeAndWritesNothing) {
  EXPECT_THAT(ok("$archive --dry-run; test ! -e box"), HasSubstr("added   docs/old/b\n"));
  ok("$archive; rm tree/docs/a; chmod 600 tree/note; printf xy 1<> tree/big; echo 1 > tree/new");
  const std::string before = contents();
  EXPECT_EQ(ok("$update --delete --dry-run --stats stats"),
            "changed big  (content)\nremoved docs/a\nadded   new\nchanged note  (mode)\n");
  EXPECT_EQ(contents(), before);
  EXPECT_EQ(std::stoull(ok("jq .bytes stats")), one_cell + 2);
}

}  // namespace
}  // namespace counterchain::test
