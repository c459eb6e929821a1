#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class ArchiveDamage : public WithTree {
 protected:
  ArchiveDamage() { ok(archive); }

  std::string damage() const {
    EXPECT_EQ(run(verify + " --json > report").status, 1);
    return ok("jq -jc '[.damaged[] | [.path, .offset, .length, .cause]]' report");
  }

  // As one who has the keys could.
  void rewrite_index(std::string_view script) const {
    ok(fmt::format(R"(
      counterchain decrypt -k key box/key | sed -n 1p > index.key
      [[ -e text ]] || counterchain decrypt -qk index.key box/index > text
      sed -E '{}' text | counterchain encrypt -qk index.key | tee box/index > box/index.copy)",
                   script));
  }
};

TEST_F(ArchiveDamage, ItIsNamedAndAllElseIsRestored) {
  flip_byte(pack_of("big"), 1'500'000);
  EXPECT_EQ(damage(), R"([["big",1048576,1048576,"segment"]])");
  refused(extract, 1, "big, bytes 1048576-2097151");
  EXPECT_EQ(run("diff -r tree out").out, "Only in tree: big\n");
  refused(extract + " big --salvage --local 2", 1, "zeros");
  ok("dd if=/dev/zero of=tree/big bs=1M seek=1 count=1 conv=notrunc; diff -r tree out");
}

TEST_F(ArchiveDamage, ItIsMendedByStoringTheFilesAgain) {
  ok(archive + " --force --exclude big --segment-size 1KiB");
  flip_byte(pack_of("docs/a"), 500);
  EXPECT_EQ(damage(), R"([["docs/a",0,1024,"segment"]])");
  const Outcome outcome = run("touch tree/docs/a; " + update + " && " + verify);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("no longer in use"));
}

TEST_F(ArchiveDamage, APackThatIsMissingSwappedOrOlderIsFound) {
  const std::string pack = pack_of("big");
  const std::string lost = R"([["big",0,2097152,"pack"]])";
  ok("mv " + pack + " older");
  EXPECT_EQ(damage(), lost);
  ok("cp " + pack_of("note") + " " + pack);
  EXPECT_EQ(damage(), lost);
  // An update stores again what a missing pack held.
  ok("rm " + pack + "; " + update);
  expect_whole();
  ok("cp older " + pack_of("big"));
  EXPECT_EQ(damage(), lost);
  refused(extract + " --force", 1, "swapped");
}

TEST_F(ArchiveDamage, APackThatIsCutExtendedOrUnreadableIsFound) {
  const std::string pack = pack_of("big");
  EXPECT_THAT(run("on scratched " + verify).out,
              HasSubstr("big, bytes 1048576-2097151: cannot read"));
  ok("echo more >> " + pack);
  EXPECT_EQ(damage(), R"([[null,0,0,"extended"]])");
  ok("truncate -s 1500000 " + pack);
  EXPECT_EQ(damage(), R"([["big",1048576,1048576,"segment"]])");
}

TEST_F(ArchiveDamage, APackWhosePlaintextIsAnIndexIsNoIndex) {
  ok("printf 'counterchain-archive 1 99 0\\n' > tree/note; " + update);
  const std::string pack = pack_of("note");
  ok("cp " + pack + " box/index");
  EXPECT_THAT(listing(), HasSubstr("big"));
  refused("cp " + pack + " box/index.copy; counterchain list -k key box", 1, "no readable index");
}

TEST_F(ArchiveDamage, AnIndexThatIsSealedToAPublicKeyIsNoIndex) {
  ok("counterchain decrypt -k key box/key | sed -n 1p > index.key; counterchain keygen -o spare");
  // The archive's public keys are never published, so this one has to be made from a key pair.
  ok("(grep -v '^#' spare; counterchain decrypt -k key box/key | tail -n 2) | "
     "counterchain encrypt -k key | tee box/key.copy > forged; mv forged box/key; "
     "counterchain decrypt -qk index.key box/index > text");
  ok("counterchain encrypt -k spare text | tee box/index > box/index.copy; " + verify);
  refused("counterchain encrypt -r spare.pub text | tee box/index > box/index.copy; " + verify, 1,
          "no readable index");
}

TEST_F(ArchiveDamage, AnArchiveThatAnyoneCouldHaveMadeGetsNoData) {
  ok("rm -r box; mkdir bait; counterchain archive bait -o box -r key.pub");
  const std::string before = contents();
  refused(update, 5, "--trust-archive");
  refused("counterchain rekey box -k key --new-key key", 5, "--trust-archive");
  refused("counterchain list box -k key --no-recipient-slots", 5, "--no-recipient-slots");
  EXPECT_EQ(contents(), before);
  ok("mkdir box/journal; mv box/key box/journal; rm box/key.copy box/index*");
  refused(archive, 5, "--trust-archive");
  // Starting afresh must not take up the planted keys either.
  ok("cp -r box planted; " + archive + " --force");
  EXPECT_NE(ok("counterchain decrypt -k key box/key"),
            ok("counterchain decrypt -k key planted/journal/key"));
  ok("rm -r box; mv planted box; " + archive + " --trust-archive");
  expect_whole();
}

TEST_F(ArchiveDamage, AFreshStartNeverTakesUpTheKeysOfARekeyedArchive) {
  const std::string inner_key = "counterchain decrypt -k key box/key | sed -n 1p";
  const std::string before = ok("counterchain rekey box -k key --new-key key; " + inner_key);
  EXPECT_NE(ok("mkdir box/journal; cp box/key box/journal; " + archive + " --force; " + inner_key),
            before);
  expect_whole();
}

TEST_F(ArchiveDamage, EitherCopyIsEnoughAndAnUpdateMendsTheOther) {
  for (const std::string name : {"key", "key.copy", "index", "index.copy"}) {
    for (const std::size_t offset : {20, 400}) {
      flip_byte("box/" + name, offset);
      EXPECT_EQ(damage(), R"([[null,0,0,"copy"]])");
      EXPECT_THAT(read("report"), HasSubstr("box/" + name + " is damaged"));
      ok(extract + " --force; diff -r tree out; " + update + "; " + verify);
    }
  }
  ok("rm box/key box/index.copy; counterchain rekey box -k key --new-key key");
  expect_whole();
}

TEST_F(ArchiveDamage, TheHighestGenerationWins) {
  for (const std::string name : {"index", "index.copy"}) {
    ok(fmt::format("cp box/index older; echo {0} > tree/note; {1}; cp older box/{0}", name,
                   update));
    EXPECT_EQ(ok(extract + " --force; cat out/note"), name + "\n");
    EXPECT_EQ(damage(), R"([[null,0,0,"copy"]])");
  }
}

TEST_F(ArchiveDamage, WithNoReadableIndexOrKeyNothingIsDeleted) {
  for (const std::string name : {"index", "key"}) {
    flip_byte("box/" + name, 400);
    ok("rm box/" + name + ".copy");
    const std::string before = contents();
    for (const std::string& command :
         {update + " --delete", update + " --force", verify, extract,
          std::string("counterchain rekey box -k key --new-key key")}) {
      refused(command, 1, "no readable " + name);
    }
    EXPECT_EQ(contents(), before);
  }
}

TEST_F(ArchiveDamage, NothingIsDeletedUntilBothCopiesReadBack) {
  const std::string pack = pack_of("big");
  refused("rm tree/big; on garbled " + update + " --delete", 3, "does not read back");
  EXPECT_TRUE(exists(pack));
  EXPECT_THAT(listing(), HasSubstr("big"));
  // Now `index.copy` is bad. Whichever is, the sound one must not be the first to go.
  refused(
      "mv box/index bad; mv box/index.copy box/index; mv bad box/index.copy; on garbled " + update,
      3, "does not read back");
  ok(update + " --delete");
  refused("on garbled counterchain rekey box -k key --new-key key", 3, "does not read back");
  ok(update);
  expect_whole();
}

TEST_F(ArchiveDamage, NoIndexLeadsOutOfTheDirectory) {
  ok("mkdir elsewhere");
  for (const char* script :
       {"s,^file note,file z/../../elsewhere/x,", "s,^file big,file /big,", "s,^file big,file ..,",
        "s,^directory docs/old (.*),symlink docs/old \\1\\ntarget ../../elsewhere,",
        "s,^file note,file docs/old/b,", "s,^pack [0-9a-f]{4},pack ../k,"}) {
    rewrite_index(script);
    refused(extract + " --force", 1, "malformed");
  }
  EXPECT_EQ(ok("ls -A elsewhere"), "");
  EXPECT_FALSE(exists("out"));
  rewrite_index("1s/ [0-9]+$/ 10000001/");
  refused(extract, 2, "the limit is 10000000");
  rewrite_index("1s/archive 1/archive 2/");
  refused(update, 2, "upgrade");
}

TEST_F(ArchiveDamage, ASecondWriterIsRefused) {
  const auto first = start("echo second > tree/note; on stalled " + update);
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  refused(update, 2, "another run");
  refused("counterchain rekey box -k key --new-key key", 2, "another run");
  // A copy has the lock file, but not the kernel's lock.
  refused("cp -r box twin; counterchain archive tree -o twin -k key --update", 2, "process");
  ok("touch go");
  EXPECT_EQ(first->wait().status, 0);
  ok("counterchain archive tree -o twin -k key --update");
  refused("echo faraway 1 1 > box/lock; " + update, 2, "process 1 on faraway");
}

TEST_F(ArchiveDamage, AWriterThatWasOvertakenCommitsAndDeletesNothing) {
  for (const char* overtaking : {"cp -r twin/. box", "echo faraway 1 1 > box/lock"}) {
    ok("rm -rf twin go stalled; cp -r box twin; echo $RANDOM > tree/note; counterchain archive "
       "tree -o twin -k key --update; date +%N > tree/note");
    const auto job = start("on stalled " + update);
    ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
    const std::string index = ok(overtaking + std::string("; sha256sum box/index*; touch go"));
    const Outcome outcome = job->wait();
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("another run"));
    EXPECT_EQ(ok(verify + "; sha256sum box/index*"), index);
  }
  EXPECT_TRUE(exists("box/lock"));
}

}  // namespace
}  // namespace counterchain::test
