#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

// Runs the scripts as docs/backups.md prints them.
class Backups : public Program {
 protected:
  Backups() {
    ok(fmt::format(R"sh(
      for name in backup restore-member; do
        sed -n "/^# $name /,/^\`\`\`/p" '{}' | sed '$d' > $name
        test -s $name
      done
      counterchain keygen -o key; mkdir data vault)sh",
                   data_file("../../docs/backups.md").string()));
    write_random("data/large", 5 * mebibyte);
    write("data/a note", "first");
    write("data/" + long_name, "long");
  }

  const std::string long_name = std::string(150, 'n');
};

TEST_F(Backups, ATarThatDiesNeverReplacesTheLastGoodBackup) {
  const std::string kept = ok("bash backup data vault key.pub; ls -A vault");
  write("data/a note", "second");
  ok(R"(mkdir bin; printf '#!/bin/bash\n%s "$@" | head -c 3000000\nkill -KILL $$\n' $(command -v tar) > bin/tar; chmod +x bin/tar)");
  EXPECT_NE(run("PATH=$PWD/bin:$PATH bash backup data vault key.pub").status, 0);
  EXPECT_EQ(ok("ls -A vault"), kept);
  const std::string note =
      "counterchain decrypt -k key vault/latest/data.tar.cch | tar -xO './a note'";
  EXPECT_EQ(ok(note), "first");
  EXPECT_EQ(ok("bash backup data vault key.pub; " + note), "second");
}

TEST_F(Backups, OneMemberIsRestoredFromItsOwnRange) {
  ok("bash backup data vault key.pub");
  for (const std::string& name : {std::string("large"), std::string("a note"), long_name}) {
    EXPECT_EQ(ok(fmt::format("rm -rf out; mkdir out; cd out; bash ../restore-member "
                             "../vault/latest ../key './{0}'; cmp '{0}' '../data/{0}'; ls",
                             name)),
              name + "\n");
  }
  EXPECT_NE(run("bash restore-member vault/latest key ./missing").status, 0);
}

TEST_F(Backups, ARestoredLinkKeepsItsLongTarget) {
  ok("ln -s " + long_name + " data/link; bash backup data vault key.pub");
  EXPECT_EQ(ok("bash restore-member vault/latest key ./link; readlink link"), long_name + "\n");
}

}  // namespace
}  // namespace counterchain::test
