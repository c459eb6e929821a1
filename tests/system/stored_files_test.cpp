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
