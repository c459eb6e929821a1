#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

// `box` is of format 1, and `tree` is what it holds.
class ArchiveMigration : public WithKey {
 protected:
  ArchiveMigration() {
    take_sample("archive-1");
    ok("$extract; mkdir was; flat out > was/0000000000000000; rmdir tree; mv out tree; cp -r box "
       "start");
  }

  // The sample's files are root's, so for another user `tree` differs in owners and their rights.
  const std::string less_ownership =
      geteuid() == 0 ? "" : R"sh( | sed -E '/\((mode, )?owner\)/d; s/, (mode, )?owner//')sh";
};

TEST_F(ArchiveMigration, ReadingChangesNothing) {
  EXPECT_EQ(of_snapshots("[.id, .host, .source, .proven]"), R"([["0000000000000000","","",true]])");
  EXPECT_EQ(ok("$verify; counterchain diff box -k key latest tree" + less_ownership + R"(
                  $update --dry-run > said
                  $prune --keep-last 1 --dry-run > said; diff -r start box)"),
            "");
}

// Programs for format 1 need `key` and `index`, and a folder named `journal` before they delete
// any pack. They take only a name of 32 digits for one.
TEST_F(ArchiveMigration, EachWriterKeepsThePacksAndBarsProgramsForFormatOne) {
  for (const char* writer :
       {"$update", "$prune --keep-last 1", "counterchain rekey box -k key --new-key key"}) {
    EXPECT_EQ(ok(fmt::format(R"(rm -r box; cp -r start box; mkdir box/journal; {}
      test -f box/journal; ls box | xargs; restore_all | sed -n 1p; $verify; strays)",
                             writer)),
              "journal keys packs snapshots\n0000000000000000\n")
        << writer;
  }
  EXPECT_THAT(ok("rm -r box; cp -r start box; echo 1 > tree/new; $update; diff -r start/packs "
                 "box/packs || true"),
              testing::MatchesRegex("Only in box/packs: [0-9a-f]{24}\n"));
}

TEST_F(ArchiveMigration, ItsStateIsComparedAndAgesOutWithItsSource) {
  EXPECT_EQ(ok("printf x 1<> tree/twin; $update; counterchain diff box -k key latest~1 latest" +
               less_ownership),
            "changed docs/plain.txt  (content)\nchanged twin  (content)\n");
  EXPECT_EQ(ok("$prune --keep-last 1; ids | wc -l; spare_packs; test -f box/journal"), "1\n");
  expect_whole();
}

TEST_F(ArchiveMigration, OtherKeysOrDamageLeaveItAsItIs) {
  refused("counterchain keygen -o other; $update -r other.pub", 2, "rekey");
  refused("truncate -s -1 {box,start}/index*; $update", 1, "nothing has been changed");
  EXPECT_EQ(ok("diff -r start box"), "");
}

TEST_F(ArchiveMigration, EitherCopyOfTheKeyAndTheIndexIsEnough) {
  for (const char* names : {"key index.copy", "key.copy index"}) {
    ok(
        fmt::format("rm -r box; cp -r start box; (cd box; truncate -s -1 {}); restore_all; "
                    "$update; restore_all; $verify",
                    names));
  }
}

TEST_F(ArchiveMigration, TheHighestGenerationWins) {
  ok(R"(counterchain decrypt -k key box/key | sed -n 1p > index.key
        counterchain decrypt -qk index.key box/index | awk 'NR == 1 { ++$3 } { sub(/^file twin/, "file two") } 1' |
          counterchain encrypt -qk index.key > newer)");
  for (const std::string name : {"index", "index.copy"}) {
    ok("rm -r box; cp -r start box; cp newer box/" + name);
    EXPECT_THAT(listing(), testing::EndsWith(" two"));
    ok(update);
    EXPECT_THAT(listing("--snapshot latest~1"), testing::EndsWith(" two"));
  }
}

TEST_F(ArchiveMigration, AHostWithOnlyAPublicKeyLeavesItToTheOwner) {
  ok("echo 1 > tree/new; counterchain archive tree -o box -r key.pub --update; test -f "
     "box/journal");
  EXPECT_EQ(ok("restore_all | wc -l; $prune --keep-last 1; restore_all | wc -l; strays"), "2\n2\n");
}

// Its `key` has no purpose, so it may be any file that the owner has sealed.
TEST_F(ArchiveMigration, OneThatIsPlantedBesideAProvenSnapshotIsUnproven) {
  ok("rm -r box; $archive; cp -r start/. box");
  EXPECT_EQ(of_snapshots(".proven"), "[false,true]");
  ok(update);
  EXPECT_EQ(of_snapshots(".proven"), "[false,true,true]");
}

TEST_F(ArchiveMigration, AnotherReadersMigrationProvesNoPlantedOne) {
  ok(R"(counterchain keygen -o bob; counterchain decrypt -k key start/key > upload
        rm -r box start/key*; counterchain encrypt -k key -r bob.pub upload -o start/key
        $archive -r bob.pub; cp -r start/. box; counterchain archive tree -o box --update -k bob -r key.pub)");
  EXPECT_EQ(of_snapshots(".proven"), "[false,true,false]");
}

TEST_F(ArchiveMigration, StrayFilesOfFormatOneCostNoKey) {
  ok(R"($update; $prune --keep-last 1; counterchain keygen -o stray
        (grep ^counter stray stray -h; echo 0) | counterchain encrypt -r key.pub -o box/key
        echo counterchain-archive 1 1 0 | counterchain encrypt -k stray -o box/index
        $update; $prune --snapshot 0000000000000000)");
  expect_whole();
}

TEST_F(ArchiveMigration, ARunOnTheWrongSourceDoesNotAgeItOut) {
  ok(R"(mkdir wrong; echo 1 > wrong/twin
        counterchain archive wrong -o box -k key --update --delete; $prune --keep-last 1)");
  EXPECT_EQ(ok("ids | sed -n 1p"), "0000000000000000\n");
}

}  // namespace
}  // namespace counterchain::test
