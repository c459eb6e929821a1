#include <fmt/core.h>

#include <csignal>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// The signals, limits and terminals that a program runs under, and values as people type them.
class Surroundings : public Program {
 protected:
  Surroundings() {
    write("plain", "hello\n");
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed");
  }

  // Types each line into an interactive shell once the screen ends with its cue.
  std::string screen_after(const std::vector<std::pair<std::string, std::string>>& steps) const {
    const auto terminal =
        start("exec script -qec \"PS1='ready> ' TERM=dumb bash --norc -i\" /dev/null");
    std::size_t seen = 0;
    for (const auto& [cue, keys] : steps) {
      EXPECT_TRUE(eventually([&] { return terminal->out().substr(seen).ends_with(cue); }))
          << cue << " never came after " << terminal->out();
      seen = terminal->out().size();
      terminal->feed(bytes_of(keys));
    }
    return terminal->wait().out;
  }

  const std::string raw = "--raw --key-hex " + std::string(64, '1');
};

TEST_F(Surroundings, Sigusr1PrintsProgressAndEndsNothing) {
  const auto job = start("exec counterchain encrypt -q -k key --local 2 -o new");
  job->feed(Bytes(3 * mebibyte + 1));
  EXPECT_TRUE(eventually([&] {
    kill(-job->id(), SIGUSR1);
    return job->err().find("progress: 3145728 bytes, ") != std::string::npos;
  }));
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, Not(HasSubstr("lost")));
}

TEST_F(Surroundings, NoSignalLeavesATemporaryFile) {
  const std::vector<std::string> names = directory.names();
  for (const int signal : {SIGUSR2, SIGALRM, SIGABRT, SIGPWR, SIGRTMIN + 1}) {
    const auto job = start("on object exec counterchain encrypt -k key -o new");
    job->feed(Bytes(3 * mebibyte));
    job->signal(signal);
    EXPECT_EQ(job->wait().status, 128 + signal);
    EXPECT_EQ(directory.names(), names) << signal;
  }
}

TEST_F(Surroundings, ASignalThatWasIgnoredStaysIgnored) {
  const auto job =
      start("trap '' HUP INT QUIT TERM; exec counterchain encrypt -k key --local 1 -o new");
  job->feed(Bytes(3 * mebibyte));
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    kill(-job->id(), signal);
  }
  job->feed(Bytes(3 * mebibyte));
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Surroundings, AnEmptyTmpdirCountsAsNone) {
  ok(R"(counterchain keygen -o tmpdir.key; echo text > note
    TMPDIR= counterchain encrypt -k tmpdir.key --local 1 note | counterchain decrypt -k tmpdir.key |
      cmp - note)");
}

TEST_F(Surroundings, AWorkerTakesOnlyADeadSocketsPath) {
  refused("counterchain-worker --insecure --listen ipc://plain", 2, "is not a socket");
  EXPECT_EQ(read("plain"), "hello\n");
  Worker first = start_worker("--insecure", "ipc://socket");
  refused("counterchain-worker --insecure --listen ipc://socket", 2, "is in use");
  first.process.reset();
  EXPECT_EQ(start_worker("--insecure", "ipc://socket").address, "socket");
}

TEST_F(Surroundings, TooFewDescriptorsAreNamed) {
  const Worker worker = start_worker("--insecure");
  const std::vector<std::string> names = directory.names();
  for (const std::string& placement : {std::string("--threads 2"), std::string("--local 3"),
                                       "--insecure --workers " + worker.address}) {
    int status = 0;
    for (int limit = 5; limit <= 32; ++limit) {
      const Outcome outcome =
          run(fmt::format("ulimit -n {}; exec counterchain decrypt -k key sealed -o /dev/stdout {}",
                          limit, placement));
      status = outcome.status;
      EXPECT_THAT(status == 0 ? outcome.out : outcome.err,
                  HasSubstr(status == 0 ? "hello" : fmt::format("`ulimit -n` is {}", limit)));
    }
    EXPECT_EQ(status, 0) << placement;
  }
  EXPECT_EQ(directory.names(), names);
  refused("ulimit -n 9; counterchain-worker --insecure --listen 127.0.0.1:0", 3,
          "`ulimit -n` is 9");
}

TEST_F(Surroundings, LittleMemoryIsEnoughOrIsNamed) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer reserves terabytes";
#endif
  ok(
      fmt::format("ulimit -v 100000; cat plain | counterchain encrypt {0} | counterchain decrypt "
                  "{0} | cmp - plain",
                  raw));
  ok("ulimit -v 150000 -s 500000; head -c 30M /dev/zero | counterchain encrypt -k key --threads 8 "
     "> /dev/null");
  refused("ulimit -v 100000; head -c 200M /dev/zero | counterchain encrypt " + raw, 2,
          "`ulimit -v` is 100000");
  refused("ulimit -v 100000; counterchain encrypt --passphrase-file plain plain -o new", 2,
          "`ulimit -v` is 100000");
  refused("ulimit -v 100000; counterchain-worker --insecure --listen 127.0.0.1:0 --threads 500", 3,
          "`ulimit -v` is 100000");
  refused("ulimit -f 1; head -c 1M /dev/zero | counterchain encrypt -k key -o new", 3,
          "`ulimit -f` is 1");

  const Outcome held =
      run(fmt::format("head -c 256M /dev/zero | counterchain encrypt {0} --threads 2 | "
                      "counterchain decrypt {0} --threads 2 | cmp - <(head -c 256M /dev/zero)",
                      raw));
  EXPECT_EQ(held.status, 0);
  EXPECT_LT(held.peak_memory, 320 * mebibyte);
}

TEST_F(Surroundings, FipsModeIsNamed) {
  refused("LIBGCRYPT_FORCE_FIPS_MODE=1 counterchain encrypt -k key --cipher des --allow-weak plain",
          2, "FIPS mode");
}

TEST_F(Surroundings, APassphraseStaysHiddenAfterASuspension) {
  const std::string screen =
      screen_after({{"ready> ", "counterchain encrypt --ask-passphrase plain -o new\n"},
                    {"Passphrase: ", "\x1a"},
                    {"ready> ", "fg\n"},
                    {"Passphrase: ", "heron\n"},
                    {"again: ", "heron\n"},
                    {"ready> ", "exit\n"}});
  EXPECT_THAT(screen, Not(HasSubstr("heron")));
  EXPECT_EQ(ok("counterchain decrypt --passphrase-file <(echo heron) new"), "hello\n");
}

TEST_F(Surroundings, ThePromptsOfAPipelineTakeTurns) {
  ok("counterchain encrypt --passphrase-file <(echo heron) plain -o old");
  const std::string screen =
      screen_after({{"ready> ",
                     "counterchain decrypt --ask-passphrase old | counterchain encrypt "
                     "--ask-passphrase -o new; stty -a\n"},
                    {"Passphrase: ", "heron\n"},
                    {"Passphrase: ", "wagtail\n"},
                    {"again: ", "wagtail\n"},
                    {"ready> ", "exit\n"}});
  EXPECT_THAT(screen, Not(testing::ContainsRegex("heron|wagtail| -echo ")));
  EXPECT_EQ(ok("counterchain decrypt --passphrase-file <(echo wagtail) new"), "hello\n");
}

TEST_F(Surroundings, SealingTakesOnlyAPassphraseThatIsPlainlyText) {
  const std::string encrypt = "counterchain encrypt plain -o new --passphrase-file ";
  refused(encrypt + R"(<(printf 'sesame!\0'))", 2, "not UTF-8 text");
  refused(encrypt + R"(<(printf 'a\x01b'))", 2, "control characters");
  ok(encrypt + "<(echo Grün)");
  refused("counterchain decrypt new --passphrase-file <(echo 'Grün ')", 5,
          "spaces at either end count, and so do accents");
  EXPECT_THAT(run(encrypt + R"(<(printf 'a \n') --force)").err, HasSubstr("ends with a space"));
}

TEST_F(Surroundings, NoRecipientSlotsRefusesWhatAPublicKeyCanForge) {
  ok("counterchain encrypt -r key.pub plain -o forged; counterchain verify -k key forged");
  refused("counterchain decrypt -k key --no-recipient-slots forged", 5, "only recipient slots");
  ok("counterchain keygen -o theirs; counterchain encrypt -k theirs -r key.pub plain -o forged "
     "--force");
  refused("counterchain verify -k key --no-recipient-slots forged", 5, "wrong key");
  EXPECT_EQ(ok("counterchain decrypt -k key --no-recipient-slots sealed"), "hello\n");
}

TEST_F(Surroundings, ADashIsStdinForAKeyAndIsRefusedIfAFileHasThatName) {
  EXPECT_EQ(ok("cat key | counterchain decrypt -k - sealed"), "hello\n");
  refused("counterchain encrypt -k - -o new < key", 2, "both stdin");
  refused("counterchain encrypt -k - plain -o key --force < key", 2, "same file");
  refused("cp key ./-; counterchain decrypt -k - sealed < key", 2,
          "/dev/stdin, or ./- for the file");
  EXPECT_EQ(ok("counterchain decrypt -k ./- < sealed"), "hello\n");
}

TEST_F(Surroundings, AQuotedConfigValueIsTakenWhole) {
  const std::string encrypt = "counterchain encrypt --config config plain";
  for (const auto& [line, name] : {std::pair{R"("a #1.cch")", "a #1.cch"},
                                   {R"('b #2' # it's "new")", "b #2"},
                                   {"c # a comment", "c"},
                                   {"d#4", "d#4"},
                                   {"g #nightly", "g"}}) {
    write("config", fmt::format("key = key\nthreads = 2 #4\noutput = {}\n", line));
    EXPECT_EQ(run(encrypt).err, "") << line;
    EXPECT_TRUE(exists(name)) << line;
  }
  for (const char* line : {"e #5.cch", "\"f # 6"}) {
    write("config", fmt::format("key = key\noutput = {}\n", line));
    refused(encrypt, 2, "config line 2: the `#` could start a comment");
    ok(encrypt + " -o - > piped");
  }
}

TEST_F(Surroundings, OpensslsSaltedHeaderIsRefused) {
  write("salted", "Salted__" + std::string(24, 'x'));
  const std::string decrypt = "counterchain decrypt --mode ecb --padding none " + raw;
  for (const std::string& command : {decrypt + " salted", "cat salted | " + decrypt}) {
    refused(command + " > back", 2, "tail -c +17");
    EXPECT_EQ(read("back"), "");
  }
  EXPECT_EQ(ok("tail -c +17 salted | " + decrypt).size(), 16);
}

}  // namespace
}  // namespace counterchain::test
