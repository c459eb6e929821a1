#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

// Inputs and outputs that are not plain files on a sound disk.
class Storage : public Program {
 protected:
  Storage() {
    write_random("plain", 3 * mebibyte - 10);
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed; mkdir store");
  }

  // Each kind of output, into that directory.
  static std::string fill(std::string_view place) {
    return fmt::format(R"(
      counterchain keygen -o {0}/key
      cat plain | counterchain encrypt -k {0}/key -o {0}/piped
      counterchain encrypt -k key plain -o {0}/sealed --threads 3 --segment-size 64KiB
      counterchain decrypt -k key {0}/sealed -o {0}/back; echo old > {0}/old
      counterchain decrypt -k key sealed -o {0}/old --force
      counterchain encrypt {1} plain -o {0}/raw
      )",
                       place, raw);
  }

  void expect_filled() const {
    EXPECT_EQ(ok(fmt::format(R"(
      counterchain decrypt -k store/key store/piped | cmp - plain
      counterchain decrypt {} store/raw | cmp - plain
      cmp store/back plain; cmp store/old plain; ls -A store)",
                             raw)),
              "back\nkey\nkey.pub\nold\npiped\nraw\nsealed\n");
  }

  static constexpr std::string_view raw = "--raw --key-hex $(printf %064d 1)";
};

TEST_F(Storage, AnObjectStoreIsWrittenInOrder) {
  write("script", fill("store"));
  ok("on object bash -e script");
  expect_filled();
}

TEST_F(Storage, AnRcloneMountGetsWholeFiles) {
  write("script", R"(
    mkdir mount; rclone mount --config /dev/null store mount & rclone=$!
    until mountpoint -q mount; do kill -0 $rclone || exit 77; sleep 0.05; done
    trap 'umount mount; wait' EXIT)" +
                      fill("mount"));
  if (run("command -v rclone && unshare -m true").status != 0) {
    GTEST_SKIP() << "this needs rclone and root";
  }
  const Outcome outcome = run("unshare -m bash -e script");
  if (outcome.status == 77) {
    GTEST_SKIP() << "rclone cannot mount here";
  }
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  expect_filled();
}

TEST_F(Storage, AnOutputThatWasNotKeptIsAnError) {
  refused("on forgetful counterchain keygen -o store/key", 3, "has kept 0 bytes");
  refused("on forgetful counterchain encrypt -k key plain -o store/new", 3, "has kept 0 bytes");
}

TEST_F(Storage, AnOutputThatCannotBeCommittedIsRefusedBeforeTheWork) {
  const std::string encrypt = "counterchain encrypt -k key --from-command 'touch ran' --force -o ";
  refused("on fixed " + encrypt + "store/new", 3, "cannot be renamed");
  EXPECT_EQ(ok("ls -A store"), "");
  if (run("unshare -rm mount --bind plain sealed").status == 0) {
    write("script", "mount --bind plain sealed && " + encrypt + "sealed");
    refused("unshare -rm bash script", 3, "it is a mount point");
  }
  EXPECT_FALSE(exists("ran"));
}

TEST_F(Storage, ForceKeepsTheOwnerUnlessAnyoneCouldHavePlantedTheFile) {
  if (run("touch store/old; chown 1234:4321 store/old").status != 0) {
    GTEST_SKIP() << "this needs root";
  }
  const std::string restore =
      "counterchain decrypt -k key sealed -o store/old --force; stat -c %u:%g store/old";
  EXPECT_EQ(ok(restore), "1234:4321\n");
  EXPECT_EQ(ok(": | counterchain encrypt -k key -o store/old --force; stat -c %u store/old"),
            "1234\n");
  const Outcome outcome = run("chmod 1777 store; " + restore);
  EXPECT_EQ(outcome.out, "0:0\n");
  EXPECT_THAT(outcome.err, HasSubstr("belonged to 1234:4321"));
}

TEST_F(Storage, AnEmptyPipeNeverCostsTheOldFile) {
  ok("counterchain keygen -o wrong; cp sealed before");
  const std::string rekey =
      "counterchain decrypt -k wrong sealed | counterchain encrypt -q -k key -o sealed --force";
  EXPECT_THAT(run(rekey).err,
              HasSubstr("stdin was empty, so the old sealed is kept as sealed.old\n"));
  EXPECT_THAT(run(rekey).err, HasSubstr("is kept as sealed.old-2"));
  EXPECT_EQ(ok(R"(
    cmp before sealed.old; : > empty
    counterchain encrypt -k key empty -o before --force
    echo | counterchain encrypt -k key -o before --force; echo before*)"),
            "before\n");
}

TEST_F(Storage, ACommandsOutputIsCommittedOnlyIfItSucceeds) {
  const std::string encrypt = "counterchain encrypt -k key -o sealed --force --from-command ";
  refused(encrypt + "'cat plain plain; exit 7'", 3, "exited with status 7");
  refused(encrypt + "'echo part; kill -KILL $$'", 3, "ended by signal 9");
  refused(encrypt + "no-such-command", 3, "status 127");
  refused(encrypt + "true plain", 2, "only one of them");
  refused(fmt::format("counterchain encrypt {} -o new --from-command 'echo part; false'", raw), 3,
          "status 1");
  ok("counterchain decrypt -k key sealed | cmp - plain; test ! -e new");
  refused(
      "counterchain encrypt -k key --from-command 'cat plain; false' > new; counterchain verify -k "
      "key new 2>&-",
      1, "status 1");
  const std::string configured = "counterchain encrypt -k key --config <(echo from-command = true)";
  refused(configured + " < plain", 2, "could be stdin");
  ok(": | " + configured + " > /dev/null");
  ok("trap '' CHLD; " + encrypt + "'cat - plain' <<< a");
  ok("counterchain decrypt -k key sealed | cmp - <(echo a; cat plain)");
}

TEST_F(Storage, WhatWasSealedToAUsedDeviceOpensFromIt) {
  write_random("disk", 8 * mebibyte, 2);
  const Outcome outcome = run(R"(
    device=$(losetup -f --show disk) || exit 77
    trap 'losetup -d $device' EXIT; set -e
    counterchain encrypt -k key plain -o $device --force
    : | counterchain encrypt -k key -o $device --force && exit 1
    counterchain encrypt -k key --from-command false -o $device --force && exit 1
    counterchain verify -k key $device
    counterchain decrypt -k key $device -o back; cmp back plain
    counterchain decrypt -k key --local 2 < $device | cmp - plain)");
  if (outcome.status == 77) {
    GTEST_SKIP() << "this needs a loop device";
  }
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  refused("counterchain decrypt -k key disk --salvage -o image", 1, "it was extended");
  ok("cmp image plain");
}

TEST_F(Storage, AReadErrorIsDamageToVerifyAndSalvage) {
  const Outcome outcome = run("on scratched counterchain verify -k key --json sealed");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr(R"("cause": "unreadable")"));
  refused("on scratched counterchain decrypt -k key sealed -o back", 3, "Input/output error");
  refused("on scratched counterchain decrypt -k key sealed -o back --salvage", 1, "cannot be read");
  ok("cmp -n 1MiB back plain; cmp -i 2MiB back plain");
}

TEST_F(Storage, AStalledPipeHoldsBackNoOutputThatIsFinished) {
  const Bytes sealed = read_file(directory / "sealed");
  for (const std::string& command :
       {std::string("decrypt -k key"), std::string("encrypt -k key --local 2"),
        fmt::format("encrypt {} --mode ctr --iv-hex $(printf %032d 1)", raw)}) {
    const auto job = start("counterchain " + command);
    job->feed(ByteView(sealed).first(2 * mebibyte + 5000));
    EXPECT_TRUE(eventually([&] { return job->out().size() >= 2 * mebibyte; })) << command;
  }
}

TEST_F(Storage, OnlyAChangeOfContentEndsAJob) {
  const auto meanwhile = [](std::string_view change) {
    return fmt::format(R"(rm -f big link; truncate -s 64M big; touch -d 2020-01-01 big
      counterchain encrypt -k key --threads 2 big | {{ head -c 1 >/dev/null; {}; cat >/dev/null; }})",
                       change);
  };
  for (const char* change :
       {"ln big link", "chmod 600 big", "chmod 644 big", "ln big link; rm link", "mv big link"}) {
    ok(meanwhile(change));
  }
  const std::string hidden = "echo x | dd of=big conv=notrunc status=none; touch -d 2020-01-01 big";
  refused(meanwhile(hidden), 3, "changed while");
  refused(meanwhile(hidden + "; chmod 600 big"), 3, "changed while");
}

}  // namespace
}  // namespace counterchain::test
