#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using Help = Program;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;

TEST_F(Help, TheCommandsAreGrouped) {
  EXPECT_THAT(ok("counterchain --help"),
              ContainsRegex("\nFiles:\n  keygen.*\nArchives:\n  archive.*\nClusters:\n  "
                            "status.*\nResearch:\n  schemes"));
}

TEST_F(Help, TheShortOneFitsAScreen) {
  EXPECT_EQ(ok(R"sh(
    commands=$(counterchain --help | grep -oP '^  \K\w+(?=  +[A-Z])' | sed 's/^/counterchain:/')
    for name in $commands counterchain-worker; do
      ${name/:/ } -h > short
      read -r lines columns < <(wc -lL < short)
      ((lines <= 30 && columns <= 80)) || echo "$name has $lines lines of $columns columns"
      grep -A1 '^Examples:' short | grep -q counterchain
      grep -A1 '^Everyday flags' short | grep -q '^  -'
    done)sh"),
            "");
  EXPECT_THAT(ok("counterchain archive -h"), HasSubstr("  --exclude "));
  EXPECT_THAT(ok("counterchain archive -h"), testing::Not(HasSubstr("--cipher")));
  EXPECT_THAT(ok("counterchain archive --help"), HasSubstr("  --cipher "));
}

class ClosingLine : public Program {
 protected:
  ClosingLine() {
    ok("counterchain keygen -o key; mkdir tree; echo one > tree/a; echo two > tree/b");
  }

  // Without the progress bar.
  std::string on_a_terminal(const std::string& arguments) const {
    return ok("script -qec 'counterchain " + arguments +
              R"(' /dev/null </dev/null | sed 's/.*\x1b\[K//; s/\r//')");
  }
};

TEST_F(ClosingLine, SaysWhatWasDone) {
  EXPECT_THAT(on_a_terminal("archive -k key tree -o box"),
              MatchesRegex("added snapshot [0-9a-f]{16} to box: 2 files, 2 new or changed; stored "
                           "[0-9]+ B of content\n"));
  ok("echo three > tree/c; counterchain archive -k key tree -o box --update");
  EXPECT_THAT(on_a_terminal("extract -k key box -o back"),
              MatchesRegex("restored 3 files from snapshot [0-9a-f]{16} to back\n"));
  EXPECT_THAT(on_a_terminal("prune -k key box --keep-last 1"),
              MatchesRegex("dropped 1 of 2 snapshots, and freed [0-9]+ B of content\n"));
}

TEST_F(ClosingLine, CountsTheSnapshotsFilesAndThoseThatHaveGone) {
  const auto archive = [&](const std::string& flags) {
    return on_a_terminal("archive -k key -o box " + flags);
  };
  ok("mkdir tree/sub other; touch tree/sub/{c,d} other/e; counterchain archive -k key tree -o box; "
     "rm -r tree/sub");
  EXPECT_THAT(archive("tree --update"),
              HasSubstr(": 4 files, 0 new or changed, 2 kept though missing or excluded;"));
  EXPECT_THAT(
      archive("tree --update --delete --exclude a"),
      HasSubstr(": 2 files, 0 new or changed, 2 removed, 1 kept though missing or excluded;"));
  EXPECT_THAT(archive("tree --force --exclude a"),
              HasSubstr(": 1 file, 1 read afresh, 1 removed;"));
  ok("rm tree/b; mkdir tree/b");
  EXPECT_THAT(archive("tree --update"), HasSubstr(": 1 file, 1 new or changed, 1 removed;"));
  EXPECT_THAT(archive("other --update --delete"), HasSubstr(": 1 file, 1 new or changed;"));
}

TEST_F(ClosingLine, IsLeftOutForCronWhenQuietAndAfterAFilesContent) {
  EXPECT_EQ(
      ok("{ counterchain archive -k key tree -o box; counterchain extract -k key box -o back; "
         "counterchain prune -k key box --keep-last 1; } 2>&1"),
      "");
  EXPECT_EQ(on_a_terminal("archive -q -k key tree -o box --update"), "");
  EXPECT_EQ(on_a_terminal("extract -k key box a -o -"), "one\n");
}

}  // namespace
}  // namespace counterchain::test
