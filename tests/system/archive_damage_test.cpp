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

  void rewrite_index(std::string_view script) const {
    ok(fmt::format(
        "[[ -e text ]] || index_of $(latest) > text; sed -E '{}' text | seal_index $(latest)",
        script));
  }

  std::string newest_in(const std::string& folder) const {
    return ok("printf box/" + folder + "/$(latest)");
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
  ok("rm -r box tree/big; $archive --segment-size 1KiB; echo second > tree/note; $update");
  flip_byte(pack_of("docs/a"), 500);
  EXPECT_EQ(damage(), R"([["docs/a",0,1024,"segment"]])");
  EXPECT_EQ(ok("jq -r '.damaged[].snapshots[]' report"), ok("ids"));
  ok("$archive --force; $verify --snapshot latest; $extract; diff -r tree out");
  refused(verify + " --snapshot latest~1", 1, "damaged");
  ok("$prune --keep-last 1");
  expect_whole();
}

TEST_F(ArchiveDamage, WhereNoFileLiesItIsOnlyAWarning) {
  ok("rm -r box tree/big; $archive --segment-size 1KiB");
  flip_byte(pack_of("docs/a"), 500);
  const Outcome outcome = run("rm tree/docs/a; $update --delete && $verify --snapshot latest");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("not in use"));
}

TEST_F(ArchiveDamage, AFrameThatDoesNotExpandToItsCellIsDamage) {
  ok("rm -r box tree/*; head -c 200000 <(yes) > tree/text; echo 1 > tree/other; $archive");
  for (const std::string length : {"1000", "200001"}) {
    rewrite_index("s/^(file text|cell 0) 200000 /\\1 " + length + " /");
    EXPECT_EQ(damage(), R"([["text",0,)" + length + R"(,"segment"]])");
    refused("rm -rf out; " + extract, 1, "text, bytes 0-");
    EXPECT_EQ(ok("ls -A out"), "other\n");
    refused("counterchain extract box -k key text -o - > got", 1, "text");
    EXPECT_EQ(read("got"), "");
  }
}

TEST_F(ArchiveDamage, APackThatIsMissingSwappedOrOlderIsFoundAndStoredAgain) {
  const std::string lost = R"([["big",0,2097152,"pack"]])";
  ok("cp $(pack_of big) older");
  for (const char* mishap :
       {"rm $(pack_of big)", "cp $(pack_of note) $(pack_of big)", "cp older $(pack_of big)"}) {
    ok(mishap);
    EXPECT_EQ(damage(), lost) << mishap;
    refused(extract + " --force", 1, "big, bytes 0-2097151");
    EXPECT_EQ(new_bytes_of("later $update"), 2 * mebibyte);
    ok("$verify --snapshot latest; $extract --force; diff -r tree out; rm -r box; later $archive");
  }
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

TEST_F(ArchiveDamage, NoOtherFilePassesForASnapshot) {
  ok("rm -r tree/*; index_of $(latest) | zstd -c > tree/note; $update --delete --compression none");
  const std::string newest = newest_in("snapshots");
  const std::string older = "box/snapshots/$(ids | sed -n 1p)";
  ok("index_of $(latest) > text; index_of $(ids | sed -n 1p) | seal_index $(latest); cp " + newest +
     " renamed; seal_index $(latest) < text");
  for (const std::string& forged : {pack_of("note"), older, std::string("renamed")}) {
    ok(fmt::format("seal_index $(latest) < text; cp {} {}", forged, newest));
    EXPECT_EQ(listing(), "note");
    refused(fmt::format("cp {} {}.copy; counterchain list -k key box", forged, newest), 1,
            "cannot read snapshot");
  }
}

TEST_F(ArchiveDamage, ASnapshotThatIsSealedToAPublicKeyIsNoSnapshot) {
  // A run's public keys are never published, so a host's key has to stand in for one.
  ok(R"sh(rm -r box; counterchain keygen -o spare; install -Dm 600 spare .local/state/counterchain/host.key
    later counterchain archive tree -o box -r key.pub; index_of $(latest) | zstd -c > frame; cp -r box start)sh");
  // The first opens, and is refused only for what `encrypt` leaves out of its header.
  for (const auto& [sealing, said] : {std::pair("-k spare", "not made for all the keys"),
                                      {"-r spare.pub", "opens no snapshot"}}) {
    ok(
        fmt::format("rm -r box; cp -r start box; counterchain encrypt {} frame | tee "
                    "box/snapshots/$(latest) > box/snapshots/$(latest).copy",
                    sealing));
    EXPECT_THAT(run("counterchain archive tree -o box -r key.pub --update").err, HasSubstr(said));
  }
}

TEST_F(ArchiveDamage, EitherCopyIsEnoughAndAnUpdateOrAPruneMendsTheOther) {
  ok("rm -r box tree/big; $archive");
  for (const char* folder : {"keys", "snapshots"}) {
    for (const char* suffix : {"", ".copy"}) {
      for (const auto& [offset, mending] :
           {std::pair(20, update), {400, prune + " --keep-last 9"}}) {
        const std::string name = newest_in(folder) + suffix;
        flip_byte(name, offset);
        EXPECT_EQ(damage(), R"([[null,0,0,"copy"]])");
        EXPECT_THAT(read("report"), HasSubstr(name + " is damaged"));
        ok(extract + " --force; diff -r tree out; " + mending + "; " + verify);
      }
    }
  }
  ok("rm box/keys/$(latest) box/snapshots/$(latest).copy; counterchain rekey box -k key --new-key "
     "key");
  expect_whole();
}

TEST_F(ArchiveDamage, WithNoReadableSnapshotOrKeyNothingIsDeleted) {
  ok("counterchain keygen -o next");
  for (const char* folder : {"snapshots", "keys"}) {
    const std::string name = newest_in(folder);
    flip_byte(name, 400);
    ok("rm " + name + ".copy");
    const std::string before = contents();
    for (const std::string& command :
         {update + " --delete", update + " --force", verify, extract, prune + " --keep-last 1",
          std::string("counterchain rekey box -k key --new-key next")}) {
      refused(command, 1, name);
    }
    EXPECT_EQ(contents(), before);
  }
  ok("$archive --force; $extract; diff -r tree out");
}

TEST_F(ArchiveDamage, AKeyOrASnapshotCountsOnlyOnceItReadsBack) {
  const std::string before = contents();
  refused("on garbled counterchain rekey box -k key --new-key key", 3, "does not read back");
  EXPECT_EQ(contents(), before);
  ok("remember; rm tree/big");
  int failures = 0;
  for (int count = 1;
       run(fmt::format("ODD_COUNT={} on garbled $update --delete", count)).status == 3; ++count) {
    ++failures;
    ok("restore_all");
  }
  EXPECT_GT(failures, 4);
  ok("$update --delete; restore_all");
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
  rewrite_index("1s/snapshot 2/snapshot 3/");
  refused(update, 2, "upgrade");
}

TEST_F(ArchiveDamage, ASecondWriterIsRefused) {
  const auto first = start("echo second > tree/note; on stalled " + update);
  ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
  refused(update, 2, "another run");
  refused(prune + " --keep-last 1", 2, "another run");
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
    const std::string index = ok(overtaking + std::string("; sha256sum box/snapshots/*; touch go"));
    const Outcome outcome = job->wait();
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("another run"));
    EXPECT_EQ(ok(verify + "; sha256sum box/snapshots/*"), index);
  }
  EXPECT_TRUE(exists("box/lock"));
}

}  // namespace
}  // namespace counterchain::test
