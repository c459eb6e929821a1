#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using StoredFiles = WithKey;

// The samples' group is root's. Whoever cannot restore that gives its rights to nobody.
std::string mode_of_twin() {
  return geteuid() == 0 || getegid() == 0 || group_member(0) != 0 ? "640" : "600";
}

TEST_F(StoredFiles, EverySealedFileOfFormatOneOpens) {
  EXPECT_EQ(ok(fmt::format(R"(
    cd '{}'
    for file in *.cch; do
      case $file in empty.cch) size=0 ;; whole-segments.cch) size=512 ;; *) size=1M ;; esac
      counterchain decrypt -k test.key --passphrase-file passphrase.txt $file | cmp - <(head -c $size plain.txt)
      count=$((count + 1))
    done
    echo $count)",
                           data_file("format-1").string())),
            "18\n");
}

TEST_F(StoredFiles, AnArchiveOfVersionOneOpensAndIsUpdated) {
  ok(fmt::format("cp -r '{0}' box; cp '{1}'/{{test.key,plain.txt}} .; chmod 600 test.key",
                 data_file("archive-1").string(), data_file("format-1").string()));
  EXPECT_EQ(ok(R"(
    counterchain verify -k test.key box; counterchain extract -k test.key box -o out; cd out
    cmp docs/plain.txt ../plain.txt; test twin -ef docs/plain.txt; readlink link; cat $'odd %\n\xff'
    TZ=UTC stat -c '%a %s %y' twin sparse; tr -d '\0' < sparse; getfattr --only-values -n user.note twin
    counterchain archive -k ../test.key . -o ../box --update; counterchain verify -k ../test.key ../box)"),
            "docs/plain.txt\nodd\n" + mode_of_twin() +
                " 567 2001-02-03 04:05:06.123456789 +0000\n"
                "644 3145728 2001-02-03 04:05:06.123456789 +0000\nmiddle\nkept");
}

TEST_F(StoredFiles, EachSnapshotOfAnArchiveOfVersionTwoOpens) {
  take_sample("archive-2");
  EXPECT_EQ(of_snapshots("[.host, .source, .time, .files, .proven]"),
            R"([["sample","/srv/tree","2027-01-01T03:00:00.000000000Z",6,true],)"
            R"(["sample","/srv/tree","2027-01-02T03:00:00.000000000Z",6,true],)"
            R"(["sample","/srv/tree","2027-01-03T03:00:00.000000000Z",6,true]])");
  const auto expect_night = [&](int night, const char* checks, const std::string& found) {
    EXPECT_EQ(ok(fmt::format(R"(
      rm -rf out; TZ=UTC $extract --snapshot 2027-01-0{}; cd out; sealed=$data/format-1/default.cch
      test twin -ef docs/text; readlink link; cat $'odd %\n\xff'; getfattr --only-values -n user.note twin
      TZ=UTC stat -c ' %s %y' sparse; test $(stat -c %b sparse) -lt 1000
      cmp sparse <(head -c 1M /dev/zero; echo middle; head -c 2097145 /dev/zero)
      find . -path ./new -o -printf x | wc -c; stat -c %a twin; {})",
                             night, checks)),
              "docs/text\nodd\nkept 3145728 2001-02-03 04:05:06.123456789 +0000\n" + found);
  };
  const auto expect_last_night = [&] {
    expect_night(3, R"(cmp twin <(head -n 60000 <(yes line); echo more); cmp late "$sealed")",
                 "9\n600\n");
  };
  expect_night(
      1,
      R"(cmp twin <(head -n 60000 <(yes line)); cmp noise <(cat "$data"/format-1/{default,des-cc,speck-cc}.cch))",
      "9\n" + mode_of_twin() + "\n");
  expect_night(
      2,
      R"(cmp twin <(head -n 60000 <(yes line); echo more); cmp docs/noise <(cat "$data"/format-1/{default,des-cc,speck-cc}.cch))",
      "9\n" + mode_of_twin() + "\n");
  expect_last_night();

  // Its fingerprints still match.
  EXPECT_EQ(new_bytes_of("$verify; rmdir tree; mv out tree; echo new > tree/new; $update --delete"),
            4);
  const std::uint64_t before = size_of_packs();
  EXPECT_EQ(ok("$prune --keep-last 1; ids | wc -l"), "2\n");
  EXPECT_LT(size_of_packs(), before);
  expect_last_night();
  expect_whole();
}

TEST_F(StoredFiles, KeysOfFormatOneStillWork) {
  ok(fmt::format("cp '{}'/*.key* .", data_file("format-1").string()));
  EXPECT_EQ(
      ok("echo hello | counterchain encrypt -r test.key.pub | counterchain decrypt -k test.key"),
      "hello\n");
  const Worker worker = start_worker("--node-key node.key --allow node.key.pub");
  ok("counterchain status --node-key node.key --cluster <(echo " + worker.address +
     " $(cat node.key.pub))");
}

}  // namespace
}  // namespace counterchain::test
