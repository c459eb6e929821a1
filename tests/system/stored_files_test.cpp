#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using StoredFiles = Program;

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
            "docs/plain.txt\nodd\n640 567 2001-02-03 04:05:06.123456789 +0000\n"
            "644 3145728 2001-02-03 04:05:06.123456789 +0000\nmiddle\nkept");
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
