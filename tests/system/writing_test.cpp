#include <linux/magic.h>
#include <sys/vfs.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class Writing : public Program {
 protected:
  Writing() {
    write_random("plain", 40 * mebibyte + 5);
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed");
  }
};

TEST_F(Writing, ARedirectedOutputKeepsTheShellsPlace) {
  ok(R"sh(
    open() { counterchain decrypt -k key --threads 3 sealed; }
    { echo head; open; echo tail; } >back; cmp back <(echo head; cat plain; echo tail)
    echo old >back; open >>back; cmp back <(echo old; cat plain)
    cat plain plain >back; { echo head; open; } 1<>back
    cmp back <(echo head; cat plain; tail -c +6 plain))sh");
}

TEST_F(Writing, AfterDamageAStreamHasExactlyWhatCameBefore) {
  ok("printf 12345678 | dd of=sealed bs=1 seek=21000000 conv=notrunc status=none");
  for (const std::string rest : {"sealed >back", "sealed | cat >back", "<(cat sealed) >back"}) {
    refused("counterchain decrypt -k key --threads 3 " + rest, 1, "segment 20");
    ok("head -c 20MiB plain | cmp - back");
  }
}

TEST_F(Writing, AWriteThatFailsLateEndsTheJob) {
  refused("ulimit -f 30000; counterchain encrypt -k key plain >new", 3, "too large");
  refused("trap '' PIPE; counterchain encrypt -k key plain | head -c 30M >/dev/null", 3,
          "Broken pipe");
  refused("cat plain | ODD_COUNT=40 on full counterchain encrypt -k key -o late", 3,
          "No space left");
  EXPECT_FALSE(exists("late"));
}

TEST_F(Writing, ALargeOutputLeavesThePageCache) {
  struct statfs system{};
  statfs(directory.path().c_str(), &system);
  if (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC) {
    GTEST_SKIP() << "this needs a temporary directory on ext4 or XFS";
  }
  const std::string cached = ok(R"sh(
    counterchain encrypt -k key plain -o new
    counterchain decrypt -k key sealed -o back --local 2
    counterchain archive -q -k key plain -o archive
    cached() { find "$@" -type f -exec fincore -bno RES {} + | awk '{ all += $1 } END { print all }'; }
    packs=$(cached archive)
    counterchain extract -q -k key archive -o tree
    echo $((packs + $(cached new back tree))))sh");
  EXPECT_LT(std::stoull(cached), 4 * mebibyte);
}

}  // namespace
}  // namespace counterchain::test
