#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

// Listing, choosing, comparing and reading snapshots.
class ArchiveHistory : public WithKey {
 protected:
  ArchiveHistory() { ok("mkdir tree/docs; seq 60000 > tree/docs/text; echo first > tree/note"); }

  std::string note_of(const std::string& snapshot) const {
    return ok("TZ=EET-2 counterchain extract box -k key note -o - --snapshot " + snapshot);
  }

  const std::string diff = "counterchain diff box -k key ";
};

TEST_F(ArchiveHistory, EarlierSnapshotsHaveWhatWasDeletedOverwrittenOrMoved) {
  EXPECT_EQ(ok(R"(
    $archive; remember; find box -type f | xargs sha256sum > sums
    for mishap in 'echo garbage > tree/docs/text' 'mv tree/docs tree/moved' 'rm tree/note'; do
      eval "$mishap"; $update --delete; remember
    done
    $archive --force; remember
    mkdir wrong; echo junk > wrong/junk; counterchain archive wrong -o box -k key --update --delete; remember wrong
    sha256sum --quiet -c sums; restore_all | wc -l)"),
            "6\n");
  // Nor does the wrong source push the right one out, or make it start again.
  EXPECT_EQ(ok("$prune --keep-last 1; restore_all | wc -l"), "2\n");
  EXPECT_EQ(new_bytes_of(update + " --delete"), 0);
  expect_whole();
}

TEST_F(ArchiveHistory, SnapshotsListsEachRun) {
  const std::string stored = field_after("dated 2027-01-31T18:00Z $archive", "bytes_stored");
  ok("rm tree/docs/text; dated 2027-02-01T06:30Z $update --delete");
  EXPECT_EQ(of_snapshots("[.time, .files, .bytes, .bytes_stored, .files_failed, .proven]"),
            R"([["2027-01-31T18:00:00.000000000Z",2,348900,)" + stored +
                R"(,0,true],["2027-02-01T06:30:00.000000000Z",1,6,0,0,true]])");
  EXPECT_EQ(
      ok(R"sh(counterchain snapshots box -k key --json | jq -r '.[] | "\(.id) \(.host):\(.source)"')sh"),
      ok(R"sh(ids | sed "s,$, $(uname -n):$(realpath tree),")sh"));
  EXPECT_THAT(ok("counterchain snapshots box -k key"),
              testing::MatchesRegex("[0-9a-f]{16}  2027-01-31T18:00:00Z +2 files .*/tree\n"
                                    "[0-9a-f]{16}  2027-02-01T06:30:00Z +1 file .*/tree\n"));
  refused(
      "truncate -s 100 box/snapshots/$(latest)*; counterchain snapshots box -k key --json > list",
      1, "prune --snapshot");
  EXPECT_EQ(ok("jq -c 'map(has(\"error\"))' list"), "[false,true]\n");
}

TEST_F(ArchiveHistory, ASnapshotIsNamedByIdCountOrTime) {
  ok(R"(for time in 01-30T12:00:00 01-31T17:00:30 01-31T23:00:00; do
          echo $((++night)) > tree/note; dated 2027-${time}Z $update
        done)");
  const std::pair<const char*, const char*> cases[] = {{"latest", "3\n"},
                                                       {"latest~0", "3\n"},
                                                       {"latest~2", "1\n"},
                                                       {"$(ids | sed -n 2p)", "2\n"},
                                                       {"$(ids | sed -n 1p | cut -c-7)", "1\n"},
                                                       {"2027-01-30", "1\n"},
                                                       {"2027-01-31", "2\n"},
                                                       {"2027-01-31T18:59", "1\n"},
                                                       {"2027-01-31T19:00", "2\n"},
                                                       {"2027-01-31T17:00:29Z", "1\n"},
                                                       {"2027-01-31T17:00:30Z", "2\n"},
                                                       {"2027-01-31T18:00-05:00", "3\n"}};
  for (const auto& [name, note] : cases) {
    EXPECT_EQ(note_of(name), note) << name;
  }
  for (const auto& [name, words] : {std::pair("latest~3", "the oldest snapshot is latest~2"),
                                    {"0123456789abcdef", "has no snapshots whose ID"},
                                    {"2027-01-01", "no snapshot as old"},
                                    {"2027-02-30", "names no snapshot"},
                                    {"yesterday", "names no snapshot"}}) {
    refused(extract + " --snapshot " + name, 2, words);
  }
  EXPECT_FALSE(exists("out"));
  ok("echo 4 > tree/note; dated 2001-01-01 $update");
  EXPECT_EQ(note_of("latest"), "4\n");
}

TEST_F(ArchiveHistory, ListTakesMembersAndOneFileGoesToStdout) {
  ok(R"(echo end | dd of=tree/docs/text bs=1M seek=3 conv=notrunc; ln tree/docs/text tree/twin; ln -s note tree/link
        $archive; echo 1 > tree/docs/new; $update)");
  EXPECT_EQ(listing("docs ./note"), "docs docs/new docs/text note");
  EXPECT_EQ(listing("docs/ --snapshot latest~1"), "docs docs/text");
  refused("counterchain list box -k key doc", 2, "has no 'doc'");
  const std::string print = "counterchain extract box -k key -o - ";
  ok(print + "docs/text | cmp - tree/twin; " + print + "twin --local 2 | cmp - tree/twin");
  refused(print + "docs", 2, "not a file");
  refused(print + "link", 2, "not a file");
  refused(print + "note twin", 2, "one");
  refused(print + "note > /dev/full", 3, "No space left");
}

TEST_F(ArchiveHistory, DiffNamesWhatDiffersInASnapshotOrADirectory) {
  ok(R"(cd tree; touch gone kind marked same shut; ln -s one link; cd ..; $archive; cd tree
        cp -p docs/text ../was; printf x | dd of=docs/text bs=1 seek=300000 conv=notrunc; touch -r ../was docs/text
        rm gone kind; mkdir kind; ln -sf two link; setfattr -n user.a -v 1 marked; touch new note; chmod 600 shut)");
  const std::string changes =
      "changed docs/text  (content)\nremoved gone\nchanged kind  (type)\nchanged link  (target)\n"
      "changed marked  (attributes)\nadded   new\nchanged shut  (mode)\n";
  EXPECT_EQ(ok(diff + "latest tree"), changes);
  EXPECT_EQ(ok("$update --delete; " + diff + "latest~1 latest"), changes);
  EXPECT_EQ(
      ok(diff + "latest latest~1 --json | jq -c '.[:2]'"),
      R"([{"path":"docs/text","change":"changed","what":["content"]},{"path":"gone","change":"added"}])"
      "\n");
  EXPECT_EQ(ok(diff + "latest tree; " + diff + "latest latest --json | jq -c ."), "[]\n");
  refused("chmod 0 tree/note; " + without_privilege(diff + "latest tree"), 3,
          "tree/note: Permission denied");
  refused("mkdir latest; " + diff + "latest~1 latest", 2, "write ./latest");
  refused(diff + "latest", 2, "another or a directory");
}

TEST_F(ArchiveHistory, DiffLeavesOutOfADirectoryWhatARunDoes) {
  EXPECT_EQ(
      ok("touch tree/a tree/a.tmp; $update --exclude '*.tmp'; touch tree/b; counterchain diff "
         "box -k key latest tree --exclude '*.tmp'"),
      "added   b\n");
}

TEST_F(ArchiveHistory, DiffComparesSnapshotsWhoseFingerprintsHaveOtherKeys) {
  ok(R"(counterchain archive tree -o box -r key.pub; echo other > tree/note; $update -q
        for id in $(ids); do index_of $id | grep ^fingerprint-keys; done | uniq > prints)");
  EXPECT_EQ(ok("wc -l < prints; " + diff + "$(ids)"), "2\nchanged note  (content)\n");
}

// The writer is held at each of its changes to files in turn.
TEST_F(ArchiveHistory, AReaderSeesWholeSnapshotsAllThroughAnUpdate) {
  ok("$archive; remember; mv box start; echo second > tree/note; seq 9 >> tree/docs/text");
  std::string counts;
  for (int change = 1; !HasFailure(); ++change) {
    ok("rm -rf box go stalled ended; cp -r start box");
    const auto job = start(fmt::format("ODD_COUNT={} on held $update; echo $? > ended", change));
    ASSERT_TRUE(eventually([&] { return exists("stalled") || exists("ended"); }));
    counts += ok("$verify -q; restore_all | wc -l; touch go").substr(0, 1);
    job->wait();
    EXPECT_EQ(read("ended"), "0\n");
    if (!exists("stalled")) {
      break;
    }
  }
  EXPECT_THAT(counts, testing::MatchesRegex("1{8,}2{2,}"));
}

TEST_F(ArchiveHistory, AReaderStaysOnItsSnapshotUnlessAPruneOvertakesIt) {
  for (const std::string writer : {"$update", "$update; $prune --keep-last 1"}) {
    write_random("tree/big", 24 * mebibyte);
    const auto job = start(
        "rm -rf box out go; $archive --pack-size 1MiB; remember; on stalled $extract --threads 1");
    ASSERT_TRUE(eventually([&] { return exists("stalled"); }));
    ok("echo short > tree/big; " + writer + "; touch go");
    const Outcome outcome = job->wait();
    if (writer == "$update") {
      EXPECT_EQ(outcome.status, 0);
      ok("flat out | cmp - was/*; rm stalled");
    } else {
      EXPECT_EQ(outcome.status, 3);
      EXPECT_THAT(outcome.err, HasSubstr("was pruned or rekeyed while it was being read"));
    }
  }
}

}  // namespace
}  // namespace counterchain::test
