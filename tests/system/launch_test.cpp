#include <fmt/core.h>

#include <csignal>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Ssh : public Program {
 protected:
  Ssh() {
    write_random("plain", 5 * mebibyte + 3);
    ok(
        fmt::format("counterchain keygen -o key; ln -s '{}' ssh; mkdir -p .config/counterchain\n"
                    "echo 'ssh-command = ./ssh' > .config/counterchain/config",
                    data_file("../support/mock_ssh.sh").string()));
  }

  // From the file in which the mock has put its number.
  bool is_running(const std::string& process) const {
    return run(fmt::format("grep '^State:.[^Z]' /proc/$(cat {})/status", process)).status == 0;
  }

  // It has sealed nothing yet, and waits for more input.
  std::unique_ptr<Process> start_waiting_job(const std::string& flags) const {
    auto job = start("exec counterchain encrypt -v -k key -o sealed " + flags);
    job->feed(Bytes(3 * mebibyte));
    EXPECT_TRUE(eventually([&] { return job->err().find("(cluster)") != std::string::npos; }));
    return job;
  }

  const std::string encrypt = "counterchain encrypt -k key plain -o sealed --force ";
};

TEST_F(Ssh, EveryCommandThatTakesAPlacementRunsOnIt) {
  ok(R"(
    hosts=(--ssh 'n[1-2],chatty')
    counterchain encrypt -k key plain -o sealed "${hosts[@]}" --stats stats
    jq -e '[.workers[].name] == ["n1", "n2", "chatty"]' stats
    counterchain decrypt -k key sealed "${hosts[@]}" | cmp - plain
    counterchain verify -k key sealed "${hosts[@]}"
    counterchain rekey -k key --new-key key sealed "${hosts[@]}"
    counterchain status "${hosts[@]}" --json | jq -e '[.workers[].reachable] == [true, true, true]'
    counterchain sweep --sizes 100kB --nodes 3 --repeat 1 "${hosts[@]}" -o results
    grep ,cluster,curve, results/results.csv)");
  for (const char* process : {"n1.worker", "n2.worker", "chatty.worker", "n1.ssh"}) {
    EXPECT_FALSE(is_running(process)) << process;
  }
}

TEST_F(Ssh, APrivateTreeIsSharedAndStaysPrivate) {
  const std::string errors = ok(R"sh(
    exec 2>&1; umask 077
    share=$'it\'s $(touch run) "a" \\ `touch run` !1\n--x'
    mkdir -p -- "$share/tree"; cp plain "$share/tree"
    cp "$(command -v counterchain-worker)" "$share/my worker"
    flags=(-k key --ssh 'n[1-2]' --shared "$share" --worker-program "$share/my worker")
    counterchain archive "$share/tree" -o "$share/archive" "${flags[@]}"
    counterchain extract "$share/archive" -o "$share/back" "${flags[@]}"
    counterchain encrypt "$share/tree/plain" -o "$share/sealed" "${flags[@]}"
    counterchain decrypt "$share/sealed" -o "$share/opened" "${flags[@]}"
    cmp plain "$share/back/plain"; cmp plain "$share/opened"
    find "$share" -perm /077)sh");
  EXPECT_EQ(errors, "");
  EXPECT_FALSE(exists("run"));
}

TEST_F(Ssh, AHostThatFailsIsNamedAndTheRestGoOn) {
  const auto causes = AllOf(HasSubstr("down: ssh: connect to host down port 22: No route to host"),
                            HasSubstr("password: Permission denied (publickey,password). It asks "
                                      "for a password"),
                            Not(HasSubstr("?")));
  const Outcome job = run(encrypt + "--ssh down,n1,password,stuck");
  EXPECT_EQ(job.status, 0);
  EXPECT_THAT(job.err, AllOf(causes, HasSubstr("stuck: its worker has not started yet")));
  EXPECT_FALSE(is_running("stuck.ssh"));
  ok("counterchain decrypt -k key sealed | cmp - plain");

  const Outcome experiment =
      run("counterchain sweep --sizes 100kB --nodes 2 --repeat 1 --ssh down,n1,password,walled,n2");
  EXPECT_EQ(experiment.status, 0);
  EXPECT_THAT(experiment.err, AllOf(causes, HasSubstr("walled: its worker started, but")));
  refused("counterchain status --ssh n1,down", 4, "1 of 2 workers");
}

TEST_F(Ssh, WithNoWorkerItSaysWhy) {
  refused(encrypt + "--ssh down", 4, "No route to host");
  refused(encrypt + "--ssh stuck --timeout 1", 4, "has not started");
  refused(encrypt + "--ssh 'n[1-2]' --worker-program /no/counterchain-worker", 4,
          "n1, n2: it lacks the program /no/counterchain-worker; copy it there");
  refused(encrypt + "--ssh chatty --worker-program /no/worker", 4, "chatty: it lacks the program");
  refused(encrypt + "--ssh n1 --shared nowhere", 2, "is not a directory");
  refused(encrypt + "--ssh n1 --worker-program false", 4, "nothing said why");
  refused(encrypt + "--ssh n1 --ssh-command no-such-ssh", 4, "no-such-ssh");
  write("deaf", "exec ./ssh \"$@\" < /dev/null");
  refused(encrypt + "--ssh n1 --ssh-command 'sh deaf'", 4, "key did not arrive");
  EXPECT_FALSE(exists("sealed"));
}

TEST_F(Ssh, AHostWithoutTheProgramBesideOursUsesItsPath) {
  ok(R"sh(cp "$(command -v counterchain)" . && ./counterchain status --ssh n1)sh");
}

TEST_F(Ssh, TheProgramMayBeNamedFromTheHostsHome) {
  ok(R"sh(cp "$(command -v counterchain-worker)" mine
          counterchain status --ssh n1 --worker-program '~/mine' --ssh-command 'LANG=C ./ssh'
          echo 'worker-program = only/there' >> .config/counterchain/config)sh");
  ok(encrypt + "--local 1");
}

TEST_F(Ssh, ALateHostJoins) {
  const auto job = start_waiting_job("--ssh n1,late");
  write("go", "");
  EXPECT_TRUE(eventually([&] { return job->err().find("late has joined") != std::string::npos; }));
  EXPECT_EQ(job->wait().status, 0);
}

TEST_F(Ssh, NoWorkerOutlivesTheCoordinator) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const auto job = start_waiting_job("--ssh n1 --timeout 10min");
    ASSERT_TRUE(is_running("n1.worker"));
    EXPECT_THAT(ok("cat /proc/$(cat n1.worker)/{cmdline,environ} n1.arguments"),
                Not(HasSubstr("counterchain-node-")));
    job->signal(signal);
    EXPECT_EQ(job->wait().status, 128 + signal);
    EXPECT_TRUE(eventually([&] { return !is_running("n1.worker") && !is_running("n1.ssh"); }));
  }
}

TEST_F(Ssh, OnlyAWorkerThatIsCutOffEndsWhileTheJobWaits) {
  const auto job = start_waiting_job("--ssh n1,cut --timeout 3");
  EXPECT_TRUE(eventually([&] { return job->err().find("lost cut") != std::string::npos; }));
  EXPECT_TRUE(eventually([&] { return !is_running("cut.worker"); }));
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, Not(HasSubstr("lost n1")));
}

TEST_F(Ssh, AStartedWorkerServesOnlyTheKeyItWasGiven) {
  ok("counterchain keygen --node -o boss; counterchain keygen --node -o other");
  const auto worker = start("exec counterchain-worker --listen '*:0' --tether 10min");
  worker->feed(bytes_of(read("boss.pub")));
  ASSERT_TRUE(eventually([&] { return worker->out().ends_with('\n'); }));
  write("said", worker->out());
  worker->signal(SIGHUP);
  ok(R"(read -r _ port key _ < said; echo "127.0.0.1:$port $key" > cluster
        counterchain status --cluster cluster --node-key boss)");
  refused(encrypt + "--cluster cluster --node-key other", 4, "it refuses this coordinator's key");
  EXPECT_EQ(worker->wait().status, 0);
}

TEST_F(Ssh, HostsTakeUsersAndPorts) {
  ok("counterchain status --ssh 'me@n[08-09]:2222, you@[::1]' --ssh-command './ssh -F \"a b\"'");
  EXPECT_THAT(read("me@n09.arguments"),
              AllOf(testing::StartsWith("-F\na b\n"), HasSubstr("BatchMode=yes"),
                    HasSubstr("ControlMaster=no"), testing::EndsWith("-p\n2222\nme@n09\n")));
  EXPECT_THAT(read("you@::1.arguments"), Not(HasSubstr("-p\n")));
}

TEST_F(Ssh, AUserMayBeOfAWindowsDomain) {
  ok(R"(counterchain status --ssh 'LAB\ann@n1,LAB+ann@n2')");
  EXPECT_THAT(read("LAB\\ann@n1.arguments"), testing::EndsWith("\nLAB\\ann@n1\n"));
  EXPECT_TRUE(exists("LAB+ann@n2.worker"));
}

TEST_F(Ssh, SettingsForLoginsAreOverriddenWhereSshKnowsThem) {
  ok("counterchain status --ssh tmux,n1");
  EXPECT_THAT(read("tmux.arguments"),
              AllOf(HasSubstr("-oRemoteCommand=none\n"), HasSubstr("-oStdinNull=no\n")));
  EXPECT_THAT(read("n1.arguments"),
              AllOf(HasSubstr("ForwardAgent=no"), HasSubstr("PermitLocalCommand=no"),
                    Not(HasSubstr("RemoteCommand")), Not(HasSubstr("StdinNull"))));
}

TEST_F(Ssh, BadFlagsAreRefusedBeforeAnythingStarts) {
  for (const char* hosts : {"-oProxyCommand=x", "-l@n1", "me@-x", "'n1;touch x'", "'$(id)@n1'",
                            "'n1 n2'", "n1,", "@n1", "'*'", "n1:x"}) {
    refused(encrypt + "--ssh=n0," + hosts, 2, "is not a host for --ssh");
  }
  refused(encrypt + "--ssh n0,n0", 2, "listed twice");
  refused(encrypt + "--ssh 'n[0-5000]'", 2, "the limit");
  refused(encrypt + "--ssh n0 --local 2", 2, "cannot be used together");
  refused(encrypt + "--ssh n0 --insecure", 2, "always use keys");
  refused(encrypt + "--ssh-command ssh", 2, "needs --ssh");
  refused(encrypt + "--worker-program x", 2, "needs --local");
  refused("env -u SLURM_JOB_NODELIST " + encrypt + "--slurm", 2, "inside an allocation");
  EXPECT_FALSE(exists("n0.ssh"));
}

}  // namespace
}  // namespace counterchain::test
