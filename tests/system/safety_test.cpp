#include <fmt/core.h>

#include <csignal>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class NothingIsLost : public Program {
 protected:
  NothingIsLost() {
    write_random("plain", 3 * mebibyte);
    write("old", "precious");
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed");
    names = directory.names();
  }

  void expect_untouched() const {
    EXPECT_EQ(read("old"), "precious");
    EXPECT_EQ(directory.names(), names);
  }

  std::vector<std::string> names;
};

TEST_F(NothingIsLost, AnExistingOutputNeedsForce) {
  refused("counterchain encrypt -k key plain -o old", 2, "--force");
  refused("counterchain decrypt -k key sealed -o old", 2, "--force");
  expect_untouched();
  EXPECT_EQ(
      ok("counterchain decrypt -k key sealed -o old --force; cmp old plain; stat -c %a old sealed"),
      "600\n644\n");
}

TEST_F(NothingIsLost, StatsReplaceOnlyEarlierStats) {
  refused("counterchain encrypt -k key --stats old -o new </dev/null", 2, "--force");
  refused("counterchain encrypt -k key plain -o --force", 2, "needs a value");
  expect_untouched();
  ok("touch stats; for run in 1 2; do counterchain encrypt -k key plain --stats stats >/dev/null; "
     "done");
}

TEST_F(NothingIsLost, ASecretCannotSwallowTheInput) {
  refused("(echo sesame; echo data) | counterchain encrypt --passphrase-file /dev/stdin -o new", 2,
          "same pipe");
  expect_untouched();
  ok("cat key | counterchain verify -k /dev/stdin sealed");
}

TEST_F(NothingIsLost, AFileThatIsNoPassphraseIsRefused) {
  const std::string encrypt = "counterchain encrypt plain -o new --passphrase-file ";
  refused(encrypt + "key", 2, "from a key file");
  refused(encrypt + "key.pub", 2, "from a key file");
  refused(encrypt + R"(<(printf 'a\r\xe3\x91'))", 2, "not UTF-8");
  refused(encrypt + R"(<(printf 'caf\xe9'))", 2, "not UTF-8");
}

TEST_F(NothingIsLost, DescriptorsAreAppendedToAndPrivateFilesStayPrivate) {
  EXPECT_EQ(ok(R"(
    echo ' too' | counterchain encrypt -k key | counterchain decrypt -k key -o /dev/fd/3 --force 3>>old
    cat old; chmod 600 old
    counterchain encrypt -k key plain -o old --force; stat -c %a old)"),
            "precious too\n600\n");
}

TEST_F(NothingIsLost, ASuspendedJobCarriesOn) {
  const auto job = start("exec counterchain encrypt -k key --local 1 --timeout 3 -o new");
  job->feed(Bytes(2 * mebibyte));
  // With its worker stopped, it waits for the task that the end of the input makes.
  kill(job->children().at(0), SIGSTOP);
  const auto shell =
      start(fmt::format("sleep 0.3; kill -STOP {0}; sleep 4.5; kill -CONT -- -{0}", job->id()));
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(NothingIsLost, AnOutputThatAppearsMeanwhileIsKept) {
  const auto job = start("exec counterchain encrypt -k key -o late");
  job->feed(Bytes(3 * mebibyte));
  write("late", "precious");
  EXPECT_EQ(job->wait().status, 2);
  EXPECT_EQ(read("late"), "precious");
}

TEST_F(NothingIsLost, TheOutputCannotBeAFileThatIsRead) {
  ok("ln old hard; ln -s old soft");
  names = directory.names();
  for (const char* rest :
       {"old -o old", "old -o hard", "old -o soft", "soft -o ./old", "-o old <old", "old >>old",
        "old -o key", "old -o new --stats hard", "old -o new --stats ./new"}) {
    refused(fmt::format("counterchain encrypt --force -k key {}", rest), 2, "same file");
  }
  expect_untouched();
}

TEST_F(NothingIsLost, LinksAndFifosAreWrittenThroughAndNotReplaced) {
  EXPECT_EQ(ok(R"(
    ln -s old link; mkfifo fifo
    counterchain decrypt -k key sealed -o link --force; cmp old plain
    counterchain decrypt -k key sealed -o fifo & cmp fifo plain; wait $!
    stat -c %F link fifo)"),
            "symbolic link\nfifo\n");
}

TEST_F(NothingIsLost, AFailedWriteLeavesTheOldTarget) {
  refused("ulimit -f 1000; counterchain encrypt -k key plain -o old --force", 3, "too large");
  refused("ulimit -f 1000; cat sealed | counterchain decrypt -k key --local 2 -o old --force", 3,
          "too large");
  refused("counterchain encrypt -k key plain -o /dev/full", 3, "No space left");
  refused("counterchain schemes >/dev/full", 3, "No space left");
  expect_untouched();
}

TEST_F(NothingIsLost, AFullDiskLeavesTheOldTarget) {
  if (run("unshare -rm mount -t tmpfs none .").status != 0) {
    GTEST_SKIP() << "this user cannot mount a small file system";
  }
  const Outcome outcome = run(R"(mkdir small; unshare -rm bash -c '
    mount -t tmpfs -o size=1m none small; cp old small
    for placement in --threads --local; do
      counterchain encrypt -k key plain -o small/old --force $placement 2; echo $?
    done
    ls -A small; cat small/old')");
  EXPECT_EQ(outcome.out, "3\n3\nold\nprecious");
  EXPECT_THAT(outcome.err, testing::HasSubstr("No space left"));
}

TEST_F(NothingIsLost, ASignalLeavesNoFileAndNoWorker) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGKILL}) {
    const auto job = start("exec counterchain encrypt -k key --local 3 -o old --force");
    job->feed(Bytes(8 * mebibyte));
    const std::vector<pid_t> workers = job->children();
    ASSERT_EQ(workers.size(), 3);
    job->signal(signal);
    const Outcome outcome = job->wait();
    EXPECT_TRUE(outcome.signalled);
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_EQ(outcome.err, "");
    if (signal == SIGKILL) {
      // Nothing can reap them now but init, which may not.
      for (const pid_t worker : workers) {
        EXPECT_TRUE(eventually([&] {
          return run(fmt::format("grep -q '^State:.[^Z]' /proc/{}/status", worker)).status != 0;
        }));
      }
    } else {
      EXPECT_FALSE(job->group_is_alive());
    }
    expect_untouched();
  }
}

TEST_F(NothingIsLost, LocalWorkersAreReapedAfterSuccessAndFailure) {
  for (const char* input : {"sealed", "<(head -c 2000000 sealed)"}) {
    const auto job =
        start(fmt::format("counterchain decrypt -k key --local 4 {} >/dev/null", input));
    EXPECT_EQ(job->wait().status, input[0] == 's' ? 0 : 1);
    EXPECT_FALSE(job->group_is_alive());
  }
}

TEST_F(NothingIsLost, AnInputThatChangesWhileItIsReadIsAnError) {
  for (const char* change : {"echo more >> big", "truncate -s 1M big", "touch -d 2020-01-01 big"}) {
    // The job waits on its pipe, part of the way through, while the file changes.
    refused(fmt::format(R"(truncate -s 64M big
      counterchain encrypt -k key --threads 2 big | {{ head -c 1 >/dev/null; {}; cat >/dev/null; }})",
                        change),
            3, "changed while");
  }
}

TEST_F(NothingIsLost, SecretsNeverReachALog) {
  const std::string hex(64, 'd');
  const Worker worker = start_worker("--insecure -v");
  const std::string secret = read("key").substr(read("key").rfind('-') + 1, 16);
  const Outcome outcome = run(fmt::format(R"sh(
    remote='-v --insecure --workers {1} plain -o out --force'
    counterchain encrypt -k key --passphrase-file <(echo sesame) $remote --stats /dev/stderr
    counterchain encrypt -r key $remote
    counterchain encrypt -k "$(cat key)" $remote
    counterchain encrypt --config key $remote
    counterchain encrypt --cluster key -k key plain -o new
    for flag in '--key-hex {0}' '--key-hex {0}x' '--key-hex {0}00' '--keyhex={0}' '--key-hex{0}' \
        '--key-hex-file {0}' '--key-hex dd {0}' '--key-hex {0} --kernel none'; do
      counterchain encrypt --raw $flag $remote
    done)sh",
                                          hex, worker.address));
  EXPECT_THAT(outcome.err, testing::HasSubstr("MAC: "));
  for (const std::string& forbidden : {secret, hex.substr(0, 16), std::string("sesame")}) {
    EXPECT_THAT(outcome.err + worker.process->err(), testing::Not(testing::HasSubstr(forbidden)));
  }
}

TEST_F(NothingIsLost, MemoryStaysFlat) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer holds on to freed memory";
#endif
  const std::string raw = "--raw --key-hex " + std::string(64, '1');
  for (const std::string& command :
       {std::string(
            "truncate -s 256M big; counterchain encrypt -k key --threads 2 big -o big.sealed"),
        std::string("counterchain decrypt -k key --threads 2 big.sealed -o big --force"),
        "counterchain encrypt --threads 2 big -o big.raw " + raw,
        "counterchain decrypt --threads 2 big.raw -o big --force " + raw,
        std::string("head -c 1G /dev/zero | counterchain encrypt -k key --threads 2 | counterchain "
                    "decrypt -k key --threads 2 >/dev/null")}) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_LT(outcome.peak_memory, 64 * mebibyte) << command;
  }
}

}  // namespace
}  // namespace counterchain::test
