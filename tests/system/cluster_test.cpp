#include <fmt/core.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/system/mock_worker.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class Cluster : public Program {
 protected:
  Cluster() {
    write_random("plain", 6 * mebibyte + 1);
    ok("counterchain keygen -o key; for k in boss hand stranger; do counterchain keygen --node -o "
       "$k; done; cp boss.pub allow");
  }

  void add_workers(int count, const std::string& flags = "") {
    for (int i = 0; i < count; ++i) {
      workers.push_back(start_worker(secure + flags));
      listing += workers.back().address + " " + read("hand.pub");
    }
    write("cluster", listing);
  }

  // A job that has begun, and lasts until it is waited for.
  std::unique_ptr<Process> start_job(const std::string& flags = "") {
    auto job = start("exec counterchain encrypt -k key -o sealed --stats stats " + cluster + flags);
    job->feed(read_file(directory / "plain"));
    return job;
  }

  void expect_job_ends_well(Process& job) {
    job.feed(read_file(directory / "plain"));
    const Outcome outcome = job.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    ok("counterchain decrypt -k key sealed | cmp - <(cat plain plain)");
  }

  const std::string secure = "--node-key hand --allow allow --threads 1 ";
  const std::string cluster = "--cluster cluster --node-key boss ";
  std::vector<Worker> workers;
  std::string listing = "# the test's workers\n";
};

TEST_F(Cluster, ServesSeveralCoordinatorsAtOnce) {
  add_workers(2);
  ok(fmt::format(R"(
    for i in 1 2 3; do
      counterchain encrypt -k key {0} --recheck plain | counterchain decrypt -k key {0} | cmp - plain & jobs+=($!)
    done
    for job in "${{jobs[@]}}"; do wait $job; done)",
                 cluster));
}

TEST_F(Cluster, StatusShowsEachWorkerAndExitsFourIfOneIsDown) {
  add_workers(2);
  const auto up = nlohmann::json::parse(ok("counterchain status --json " + cluster))["workers"][1];
  EXPECT_EQ(up["name"], workers[1].address);
  EXPECT_EQ(up["threads"], 1);
  EXPECT_EQ(up["kernels"]["des"].back(), "scalar");
  EXPECT_GT(up["round_trip_seconds"], 0);
  EXPECT_THAT(ok("counterchain-worker --version"), HasSubstr(up["build"].get<std::string>()));
  workers[0].process.reset();
  refused("counterchain status >&2 " + cluster, 4,
          workers[0].address + "  down  nobody is listening");
}

TEST_F(Cluster, EachWayAHandshakeFailsHasItsOwnMessage) {
  add_workers(1);
  const std::string host = workers[0].address;
  const std::string encrypt = "counterchain encrypt -k key plain -o out ";
  refused(encrypt + "--cluster cluster --node-key stranger", 4,
          host + ": it refuses this coordinator's key");
  EXPECT_THAT(workers[0].process->err(), HasSubstr("refused 127.0.0.1"));
  refused(encrypt + "--node-key boss --cluster <(echo " + host + " $(cat stranger.pub))", 4,
          host + ": the handshake failed: the cluster file has the wrong key");
  refused(encrypt + "--insecure --workers " + host, 4,
          host + ": the handshake failed: it wants keys");

  const Worker open = start_worker("--insecure");
  refused(encrypt + "--node-key boss --cluster <(echo " + open.address + " $(cat hand.pub))", 4,
          "or it runs with --insecure");
  const MockWorker future({}, {.protocol = 9, .machine = {.version = "9.9"}});
  refused(encrypt + "--insecure --workers " + future.address, 4,
          future.address + ": it speaks protocol 9 (version 9.9)");
  const MockWorker past({}, {.protocol = 1});
  refused(encrypt + "--insecure --workers " + past.address, 4, "; upgrade it");

  workers[0].process->signal(SIGSTOP);
  refused(encrypt + cluster + "--timeout 1", 4,
          host + ": it accepts connections but does not answer");
  workers[0].process.reset();
  refused(encrypt + cluster, 4, host + ": nobody is listening");
  EXPECT_FALSE(exists("out"));
}

TEST_F(Cluster, SighupRereadsTheAllowListEvenForConnectedPeers) {
  add_workers(1);
  const auto job = start_job("--timeout 3");
  ok("cp stranger.pub allow");
  workers[0].process->signal(SIGHUP);
  ASSERT_TRUE(eventually([&] {
    return run("counterchain status --cluster cluster --node-key stranger").status == 0;
  }));
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("no longer allows"));

  write("allow", "nonsense");
  workers[0].process->signal(SIGHUP);
  ASSERT_TRUE(eventually([&] { return workers[0].process->err().ends_with("stays in force\n"); }));
  ok("counterchain status --cluster cluster --node-key stranger");
}

TEST_F(Cluster, AJobSurvivesSevenOfEightWorkersBeingKilled) {
  add_workers(8);
  const auto job = start_job();
  for (int i = 0; i < 7; ++i) {
    workers[i].process.reset();
  }
  expect_job_ends_well(*job);
  EXPECT_THAT(job->err(), HasSubstr("lost " + workers[0].address));
}

TEST_F(Cluster, AJobSurvivesAStoppedWorker) {
  add_workers(2);
  const auto job = start_job();
  workers[0].process->signal(SIGSTOP);
  expect_job_ends_well(*job);
  EXPECT_GT(nlohmann::json::parse(read("stats"))["retries"], 0);
}

TEST_F(Cluster, AChainKeepsItsBytesOnManyThreadsAndWhenItsWorkerIsKilledOrStopped) {
  const auto raw = [](const char* mode) {
    return fmt::format("counterchain encrypt --raw --mode {} --key-hex {} --iv-hex {} ", mode,
                       std::string(64, '1'), std::string(32, '2'));
  };
  const Worker spare = start_worker("--insecure --threads 4");
  for (const auto& [mode, signal] : {std::pair{"cbc", SIGKILL}, {"ofb", SIGSTOP}}) {
    const Worker first = start_worker("--insecure --threads 4");
    const auto job =
        start(fmt::format("exec {} -o out --force --stats stats --insecure --workers {},{}",
                          raw(mode), first.address, spare.address));
    job->feed(read_file(directory / "plain"));
    first.process->signal(signal);
    job->feed(read_file(directory / "plain"));
    EXPECT_EQ(job->wait().status, 0);
    ok("cat plain plain | " + raw(mode) + "| cmp - out");
    const auto stats = nlohmann::json::parse(read("stats"));
    EXPECT_GT(stats["workers"][0]["tasks"], 0);
    EXPECT_GT(stats["workers"][1]["tasks"], 0);
    EXPECT_GE(stats["retries"], signal == SIGSTOP ? 1 : 0);
  }
  ok(fmt::format("{0} plain --recheck --insecure --workers {1} | cmp - <({0} plain)", raw("cfb"),
                 spare.address));
}

TEST_F(Cluster, ARestartedWorkerRejoins) {
  add_workers(1);
  const auto job = start_job();
  workers[0].process.reset();
  workers[0] = start_worker(secure, workers[0].address);
  expect_job_ends_well(*job);
  EXPECT_THAT(job->err(), HasSubstr("has joined"));
}

TEST_F(Cluster, WithNoWorkerLeftAJobExitsFourAndLeavesNoOutput) {
  add_workers(2);
  const auto job = start_job("--timeout 3");
  workers.clear();
  const Outcome outcome = job->wait();
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("no worker is left"));
  EXPECT_FALSE(exists("sealed"));
}

TEST_F(Cluster, AMalformedReplyCostsARetry) {
  const Worker sound = start_worker("--insecure");
  const MockWorker garbage([](const Reply&) { return Frames{Secret(bytes_of("\xff\xff")), {}}; });
  const MockWorker short_data(
      [](const Reply& reply) { return Frames{encode(reply).header, Buffer(3)}; });
  ok(
      fmt::format("counterchain encrypt -k key plain --insecure --workers {},{},{} | counterchain "
                  "decrypt -k key | cmp - plain",
                  garbage.address, short_data.address, sound.address));
  refused("counterchain encrypt -k key plain -o out --insecure --workers " + short_data.address, 4,
          "malformed reply");
}

TEST_F(Cluster, RecheckNamesAWorkerThatComputesWrongly) {
  const Worker sound = start_worker("--insecure");
  const MockWorker faulty([](Reply reply) {
    std::get<Result>(reply.outcome).data.bytes()[20] ^= 1;
    return encode(reply);
  });
  for (const std::string& others : {std::string(), "," + sound.address}) {
    refused("counterchain encrypt -k key plain -o out --recheck --insecure --workers " +
                faulty.address + others,
            4, faulty.address + " computes wrongly");
  }
  EXPECT_FALSE(exists("out"));
}

TEST_F(Cluster, AWorkerOfAnotherBuildIsUsedOnlyIfItComputesTheSame) {
  Welcome other = describe_this_node(1, false);
  other.build = "edited";
  const MockWorker sound([](const Reply& reply) { return encode(reply); }, other);
  const MockWorker edited(
      [](Reply reply) {
        std::get<Result>(reply.outcome).data.bytes()[20] ^= 1;
        return encode(reply);
      },
      other);
  const std::string raw = "--raw --key-hex " + std::string(64, '1');
  for (const std::string& keys :
       {std::string("-k key"), raw, raw + " --mode gcm --iv-hex " + std::string(24, '2')}) {
    ok(fmt::format(
        "counterchain encrypt {0} {1} plain | counterchain decrypt {0} {1} | cmp - plain", keys,
        "--insecure --workers " + edited.address + "," + sound.address));
    refused(fmt::format("counterchain encrypt {} plain -o out --insecure --workers {}", keys,
                        edited.address),
            4, "its build, edited, computes aes-256 in ");
  }
}

TEST_F(Cluster, ACutLinkIsDialledAnewAndANameLookedUpAgain) {
  if (run("unshare -rnm sh -c 'ip link set lo up && mount --bind allow /etc/hosts'").status != 0) {
    GTEST_SKIP() << "this user cannot make a network of its own";
  }
  write("script", R"sh(
    set -e; ip link set lo up; echo 127.0.0.2 node > hosts; mount --bind hosts /etc/hosts
    seen() { until grep -qs "$1" "$2"; do sleep 0.02; done; }
    counterchain-worker --listen 127.0.0.2:7700 --insecure 2> first & seen listening first
    counterchain-worker --listen 127.0.0.3:7700 --insecure 2> second & seen listening second
    trap 'kill $(jobs -p)' EXIT
    {
      cat plain; ip route add blackhole 127.0.0.2 table local; seen 'stopped answering' job
      echo 127.0.0.3 node > hosts; cat plain
    } | counterchain encrypt -k key --insecure --workers node -o sealed 2> job)sh");
  ok("unshare -rnm bash script; counterchain decrypt -k key sealed | cmp - <(cat plain plain)");
  EXPECT_THAT(read("job"), HasSubstr("node:7700 has joined"));
}

TEST_F(Cluster, WorkersReadAndWriteASharedDirectoryThemselves) {
  ok("mkdir -p share/sub; cp plain share/sub; : > share/empty");
  add_workers(2, "--share share");
  EXPECT_EQ(ok(fmt::format(R"(
    for name in sub/plain empty; do
      counterchain encrypt -k key {0} share/$name -o share/sealed --force --recheck
      counterchain decrypt -k key {0} share/sealed -o share/opened --force
      cmp share/$name share/opened
    done
    stat -c %a share/sealed share/opened; ls -A share)",
                           cluster + "--shared share")),
            "644\n600\nempty\nopened\nsealed\nsub\n");
  refused("counterchain encrypt -k key plain -o share/out --shared share " + cluster, 2,
          "the input must be a regular file under");
  refused("counterchain encrypt -k key share/empty -o out --shared share " + cluster, 2,
          "the output must be a regular file under");
}

TEST_F(Cluster, AWorkerThatSeesAnotherFileOrNoneSaysSo) {
  ok("mkdir share elsewhere; cp plain share");
  add_workers(1, "--share elsewhere");
  const std::string encrypt =
      "counterchain encrypt -k key share/plain -o share/sealed --shared share " + cluster;
  refused(encrypt, 4, workers[0].address + ": cannot open elsewhere/plain");
  write_random("elsewhere/plain", 6 * mebibyte + 1, 2);
  ok("touch -r share/plain elsewhere/plain");
  refused(encrypt, 4, "sees another file");
  EXPECT_EQ(ok("ls -A share elsewhere"), "elsewhere:\nplain\n\nshare:\nplain\n");
  add_workers(1, "--share share");
  ok(encrypt + "; counterchain decrypt -k key share/sealed | cmp - plain");
}

TEST_F(Cluster, ASignalRemovesTheSharedTemporaryFile) {
  ok("mkdir share; truncate -s 1G share/big");
  add_workers(1, "--share share");
  workers[0].process->signal(SIGSTOP);
  const auto job =
      start("exec counterchain encrypt -k key share/big -o share/sealed --shared share " + cluster);
  ASSERT_TRUE(eventually([&] { return ok("ls -A share") != "big\n"; }));
  job->signal(SIGTERM);
  EXPECT_EQ(job->wait().status, 128 + SIGTERM);
  EXPECT_EQ(ok("ls -A share"), "big\n");
}

}  // namespace
}  // namespace counterchain::test
