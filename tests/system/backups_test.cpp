#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

// Runs the commands as the manual prints them.
using Backups = WithTree;

TEST_F(Backups, TheExamplesRun) {
  ok(fmt::format(R"sh(
    for name in my next escrow; do counterchain keygen -o $name.key; done
    mkdir tree/reports; mv tree/docs tree/reports/june; cp -a tree data; touch data/left.tmp
    grep '^counterchain ' '{}' | bash -e
    diff -r tree restored; diff -r tree/reports part/reports; counterchain verify -k next.key shared.cch)sh",
                 data_file("../../docs/backups.md").string()));
}

TEST_F(Backups, ACopyMadeOfLinksKeepsTheOlderState) {
  ok(archive + "; cp -al box older; cp -a tree before; rm tree/big; echo second > tree/note");
  ok(update + " --delete; counterchain rekey box -k key --new-key key; rm -r box; mv older box");
  expect_whole("before");
}

TEST_F(Backups, DecryptAloneGetsAFileOut) {
  ok(fmt::format(R"sh(sed -n '/^# get-file /,/^```/p' '{}' | sed '$d' > get-file)sh",
                 data_file("../../docs/format.md").string()));
  ok("echo end | dd of=tree/big bs=1M seek=20 conv=notrunc; mv tree/note 'tree/a note'; " +
     archive);
  ok("bash get-file box key big got; cmp got tree/big; bash get-file box key a%20note got");
  EXPECT_EQ(read("got"), "first");
  EXPECT_NE(run("bash get-file box key missing got").status, 0);
}

}  // namespace
}  // namespace counterchain::test
