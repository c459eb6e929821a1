#include <fmt/core.h>

#include <csignal>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class Emulation : public Program {
 protected:
  Emulation() { write_random("plain", 40'000); }

  nlohmann::json json_in(std::string_view name) const { return nlohmann::json::parse(read(name)); }

  const std::string encrypt =
      "counterchain encrypt --raw --cipher des --kernel scalar --processes 2 --key-hex "
      "0123456789abcdef --iv-hex 0000000000000001 plain ";
};

TEST_F(Emulation, ASlowWorkerGivesTheSameBytesAndWaitsOutTheTimeThatItReports) {
  const Worker worker = start_worker("--insecure --threads 1 --speed 0.01");
  const std::string remote = "--insecure --workers " + worker.address;
  const Outcome outcome = run(encrypt + remote + " --stats stats -v -o slow");
  EXPECT_THAT(outcome.err, HasSubstr("emulated at speed 0.01"));
  ok(encrypt + "--stats plain-stats | cmp - slow");
  EXPECT_EQ(json_in("plain-stats")["emulated"], false);
  const nlohmann::json stats = json_in("stats");
  EXPECT_EQ(stats["emulated"], true);
  EXPECT_EQ(stats["workers"][0]["speed"], 0.01);
  EXPECT_GE(stats["seconds"], 0.9 * stats["workers"][0]["compute_seconds"].get<double>());

  const auto status = nlohmann::json::parse(ok("counterchain status --json " + remote));
  EXPECT_EQ(status["workers"][0]["speed"], 0.01);
  EXPECT_THAT(ok("counterchain status " + remote), HasSubstr("emulated"));
}

TEST_F(Emulation, EveryRowTableAndPlotOfASweepSaysSo) {
  const Worker one = start_worker("--insecure --speed 0.5");
  const Worker other = start_worker("--insecure --speed 0.5");
  EXPECT_THAT(ok(fmt::format("counterchain sweep --sizes 9kB --repeat 2 --insecure --workers {},{}",
                             one.address, other.address)),
              HasSubstr("emulated"));
  EXPECT_EQ(ok("tail -n +2 results/results.csv | cut -d, -f26,30 | uniq -c | xargs"),
            "4 0.5,true\n");
  EXPECT_EQ(ok("ls results/plots/*.gp >/dev/null; { grep -L emulated results/plots/*.gp || :; }"),
            "");
  const nlohmann::json worker = json_in("results/results.json")["workers"][1];
  EXPECT_EQ(worker["name"], other.address);
  EXPECT_NE(worker["cpu"].get<std::string>(), "");
  EXPECT_GE(worker["cores"].get<int>(), 1);
}

TEST_F(Emulation, LocalWorkersTakeANodeSpeedAndItsTimeComesFromOneMeasurement) {
  ok(encrypt + "--local 2 --node-speed 0.1 --stats stats -o slow; " + encrypt + "| cmp - slow");
  EXPECT_EQ(json_in("stats")["workers"][1]["speed"], 0.1);

  ok("counterchain sweep --local 1 --cipher des --mode cbc --sizes 10kB --repeat 3 "
     "--node-speed 0.002,0.001,1");
  std::map<double, double> seconds;
  const nlohmann::json results = json_in("results/results.json")["results"];
  for (const nlohmann::json& result : results) {
    EXPECT_EQ(result["emulated"], result["node_speed"] != 1);
    seconds[result["node_speed"]] = result["compute_seconds"]["median"];
  }
  EXPECT_NEAR(seconds.at(0.001) / seconds.at(0.002), 2, 0.05);
}

TEST_F(Emulation, WorksForEveryModeInBothFormatsAndDirections) {
  const Worker worker = start_worker("--insecure --speed 0.9");
  const auto listed = nlohmann::json::parse(ok("counterchain schemes --json"));
  std::string modes;
  for (const nlohmann::json& mode : listed["modes"]) {
    modes += (modes.empty() ? "" : ",") + mode["name"].get<std::string>();
  }
  for (const char* flags :
       {"", "--sealed", "--cipher serpent --block-keys lorenz96,bkg,logistic"}) {
    ok(
        fmt::format("counterchain sweep --force --insecure --workers {} --mode {} --sizes 1B,999 "
                    "--direction encrypt,decrypt --repeat 1 {}",
                    worker.address, modes, flags));
    EXPECT_EQ(ok("cut -d, -f30 results/results.csv | uniq"), "emulated\ntrue\n") << flags;
  }
}

TEST_F(Emulation, AWaitingWorkerStillStopsAtOnce) {
  const Worker worker = start_worker("--insecure --speed 0.00003");
  refused(encrypt + "-o slow --timeout 0.3 --insecure --workers " + worker.address, 4,
          "no progress");
  worker.process->signal(SIGTERM);
  EXPECT_EQ(worker.process->wait().status, 0);
}

TEST_F(Emulation, AWorkerRefusesATaskThatWouldHoldItTooLong) {
  const Worker worker = start_worker("--insecure --speed 0.000001");
  refused(encrypt + "-o slow --task-size 1MB --insecure --workers " + worker.address, 2,
          "the limit is 60");
  write_random("large", 2 * mebibyte);
  ok("counterchain keygen -o key");
  refused("counterchain archive -k key large -o box --kernel scalar --insecure --workers " +
              worker.address,
          2, "raise --node-speed");
}

TEST_F(Emulation, ANodeSpeedInAConfigFileNeverSlowsAJob) {
  for (const char* speed : {"0.001", "2"}) {
    write("config", fmt::format("simulate = true\nnode-speed = {}\n", speed));
    ok(encrypt + "--config config --local 1 --stats stats >/dev/null");
    EXPECT_EQ(json_in("stats")["emulated"], false);
  }
}

TEST_F(Emulation, RefusesWhatCannotBeEmulated) {
  for (const char* speed : {"0", "-1", "1.5", "nan", "fast"}) {
    refused(fmt::format("counterchain-worker --insecure --listen 127.0.0.1:0 --speed={}", speed), 2,
            "--speed");
  }
  refused(encrypt + "-o slow --node-speed 0.5", 2, "needs --local");
  refused(encrypt + "-o slow --local 1 --node-speed 2", 2, "--node-speed");
  refused(encrypt + "-o slow --local 1 --node-speed 0.000001", 2, "raise --node-speed");
  refused("counterchain sweep --node-speed 0.5", 2, "needs --simulate, or workers");
  refused("counterchain sweep --local 1 --node-speed 2", 2, "cannot emulate a faster machine");
  EXPECT_FALSE(exists("slow") || exists("results"));
}

TEST_F(Emulation, ASlowedPackIsNoWaitForTheStorage) {
  const Worker worker = start_worker("--insecure --share . --speed 0.01");
  const Outcome outcome =
      run("counterchain keygen -o own; mkdir tree; head -c 1M /dev/zero >tree/file;"
          "counterchain archive tree -o box -k own --cipher des --kernel scalar --allow-weak "
          "--timeout 0.5 "
          "--shared . --insecure --workers " +
          worker.address);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("waiting for the shared storage")));
}

}  // namespace
}  // namespace counterchain::test
