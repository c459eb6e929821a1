#include <algorithm>
#include <csignal>
#include <map>
#include <nlohmann/json.hpp>

#include "common/base/text.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::AnyOf;
using testing::ContainsRegex;
using testing::Each;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

class Sweep : public Program {
 protected:
  std::vector<std::string> column(std::string_view name) const {
    const std::string csv = read("results/results.csv");
    const std::vector<std::string_view> lines = split(trimmed(csv), '\n');
    const std::vector<std::string_view> header = split(lines.front(), ',');
    const std::size_t index = std::ranges::find(header, name) - header.begin();
    std::vector<std::string> values;
    for (const std::string_view line : std::span(lines).subspan(1)) {
      values.emplace_back(split(line, ',').at(index));
    }
    return values;
  }

  nlohmann::json results() const { return nlohmann::json::parse(read("results/results.json")); }
};

TEST_F(Sweep, TimesEveryValidCombinationAndNotesTheRest) {
  const Outcome outcome =
      run("counterchain sweep --cipher DES,aes-128 --mode cc,gcm --direction encrypt,decrypt "
          "--sizes 1B,5kB --nodes 1,2 --repeat 2 --seed 9");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("skipped: gcm does not work with des"));
  EXPECT_THAT(outcome.out, ContainsRegex("des cc, decrypt +5 kB +2 "));
  EXPECT_THAT(column("timing"), testing::AllOf(SizeIs(3 * 2 * 2 * 2 * 2), Each("measured")));
  EXPECT_EQ(results()["seed"], 9);
  EXPECT_EQ(results()["complete"], true);
  EXPECT_EQ(results()["results"].size(), 24U);
  EXPECT_TRUE(exists("results/plots/speed-up.gp") && exists("results/plots/speed-up.svg"));
  EXPECT_THAT(read("results/report.html"), Not(HasSubstr("://")));
}

TEST_F(Sweep, SealedFilesOnLocalWorkersFromAConfigFileAndAPipe) {
  write_random("data", 2'200'000);
  write("plan", "sealed = true\r\nlocal = 2\r\ndirection = encrypt, decrypt\r\nrepeat = 5\r\n");
  ok("cat data | counterchain sweep --config plan --input - --repeat 1");
  EXPECT_THAT(column("nodes"), UnorderedElementsAre("1", "2", "1", "2"));
  EXPECT_THAT(column("bytes"), Each("2200000"));
  EXPECT_THAT(column("format"), Each("sealed"));
  EXPECT_THAT(column("placement"), Each("local"));
}

TEST_F(Sweep, RemoteWorkersMustAllBeThere) {
  const Worker worker = start_worker("--insecure --threads 2");
  Worker other = start_worker("--insecure");
  const std::string sweep =
      "counterchain sweep --force --insecure --sizes 9kB --repeat 1 --workers " + worker.address +
      "," + other.address;
  EXPECT_THAT(run(sweep + " --nodes 1,2,3").err, HasSubstr("skipped: 3 nodes are more than the 2"));
  EXPECT_THAT(column("processes"), UnorderedElementsAre("1", "2"));
  EXPECT_EQ(results()["environment"]["transport_security"], "none");
  refused(sweep + " --kernel nonesuch", 2, "no kernel 'nonesuch'");
  other.process.reset();
  refused(sweep, 4, "the experiment needs " + other.address);
  EXPECT_EQ(results()["complete"], true);
}

TEST_F(Sweep, SimulationIsLabelledAndNeverBeatsTheLink) {
  EXPECT_THAT(ok("counterchain sweep --simulate --link 10mbit --mode cc,ctr --sizes 1MB "
                 "--nodes 1,8,1024 --repeat 1 --node-speed 0.5"),
              testing::AllOf(HasSubstr("simulated 10mbit"), Not(HasSubstr("interval"))));
  EXPECT_THAT(column("timing"), testing::AllOf(SizeIs(6), Each("simulated")));
  for (const std::string& seconds : column("wall_seconds")) {
    EXPECT_GT(std::stod(seconds), 0.8);
  }
  EXPECT_THAT(read("results/plots/compute.svg"), HasSubstr("simulated 10mbit at node speed 0.5"));
}

TEST_F(Sweep, TakesListsOfNodeSpeedsAndLatencies) {
  ok("counterchain sweep --simulate --node-speed 0.01,0.1 --latency 0ms,50ms --nodes 1,2 "
     "--sizes 20kB --repeat 1 --seed 4");
  EXPECT_THAT(column("node_speed"), testing::AllOf(SizeIs(8), Each(AnyOf("0.01", "0.1"))));
  EXPECT_THAT(column("seed"), Each("4"));
  EXPECT_THAT(column("emulated"), Each("false"));
  const nlohmann::json all = results()["results"];
  for (const nlohmann::json& result : all) {
    EXPECT_GT(result["wall_seconds"]["median"], 2 * result["latency_seconds"].get<double>());
    EXPECT_EQ(result["serial_fraction"].is_null(), result["nodes"] == 1);
  }
  EXPECT_THAT(column("latency_seconds"), testing::Contains("0.050000000").Times(4));
  EXPECT_THAT(read("results/plots/speed-up.gp"), HasSubstr("ideal"));
}

TEST_F(Sweep, WeakScalingGivesEachNodeTheSize) {
  ok("counterchain sweep --simulate --weak-scaling --sizes 3kB --nodes 1,2,8 --repeat 1");
  EXPECT_THAT(column("bytes"), UnorderedElementsAre("3000", "6000", "24000"));
  EXPECT_EQ(results()["results"][2]["baseline_nodes"], 1);
}

TEST_F(Sweep, NodesOnANetworkGetEvenSharesHoweverFastTheyAre) {
  const Worker fast = start_worker("--insecure");
  const Worker slow = start_worker("--insecure --speed 0.01");
  EXPECT_EQ(ok("counterchain sweep --cipher des --mode ctr --nodes 2 --sizes 320kB --task-size 8kB "
               "--repeat 1 --trace trace --insecure --workers " +
               fast.address + "," + slow.address +
               R"( >/dev/null; grep -c '"compute","ph":"X","pid":3' trace)"),
            "20\n");
}

TEST_F(Sweep, FlagsMoreBusyWorkersThanCores) {
  EXPECT_THAT(run("taskset -c \"$(taskset -cp $$ | grep -o '[0-9]*$')\" "
                  "counterchain sweep --mode cc,cbc --nodes 1,2 --sizes 9kB --repeat 1")
                  .err,
              HasSubstr("more busy workers than this host has cores"));
  EXPECT_THAT(column("oversubscribed"), UnorderedElementsAre("false", "true", "false", "false"));
  EXPECT_THAT(read("results/plots/speed-up.svg"), HasSubstr("oversubscribed"));
}

TEST_F(Sweep, KeepsItsRowsWhenInterrupted) {
  ok("mkdir results && touch results/report.html results/results.csv");
  const auto sweep =
      start("exec counterchain sweep --force --cipher des --mode cbc --repeat 100000");
  ASSERT_TRUE(eventually([&] { return run("sed -n 4p results/results.csv").out.ends_with('\n'); }));
  sweep->signal(SIGTERM);
  EXPECT_TRUE(sweep->wait().signalled);
  EXPECT_THAT(column("cipher"), Each("des"));
  EXPECT_EQ(results()["complete"], false);
  EXPECT_FALSE(exists("results/report.html"));
}

TEST_F(Sweep, ReplacesResultsOnlyByForceAndNeverItsInputOrALinksTarget) {
  const std::string sweep = "counterchain sweep --sizes 3 --nodes 1 --repeat 1";
  write("precious", "abc");
  ok("counterchain audit --sequences 0 -o results && test -f results/plots/distribution.gp");
  ok("cd results && ln -sf ../precious results.json && cp plots/distribution.gp plots/mine.gp && "
     "ln -sf ../../precious plots/compute.svg && "
     "touch claims.json plots/distribution.svg plots/mine.svg");
  refused(sweep, 2, "already holds results");
  EXPECT_TRUE(exists("results/claims.json"));
  ok(sweep + " --force");
  EXPECT_EQ(read("precious"), "abc");
  EXPECT_FALSE(exists("results/claims.json") || exists("results/plots/distribution.gp") ||
               exists("results/plots/distribution.svg"));
  EXPECT_TRUE(exists("results/plots/mine.gp") && exists("results/plots/mine.svg"));
  const std::string csv = read("results/results.csv");
  refused(sweep + " --force --input results/results.csv", 2, "would replace the input");
  refused(sweep + " --force --input - < results/results.csv", 2, "would replace the input");
  EXPECT_EQ(read("results/results.csv"), csv);
}

TEST_F(Sweep, RefusesBadSettingsBeforeWritingAnything) {
  write("short", "abc");
  const std::map<std::string, std::string> causes{
      {"--cipher des,ees", "unknown cipher"},
      {"--cipher des --mode gcm", "nothing can be run"},
      {"--sizes 1,,2", "empty item"},
      {"--sizes 0", "more than zero"},
      {"--sizes 900TB", "held in memory"},
      {"--input short --sizes 4", "has 3 bytes"},
      {"--input /dev/null", "is empty"},
      {"--link 1gbit", "needs --simulate"},
      {"--simulate --nodes 1025", "from 1 to 1024"},
      {"--simulate --local 2", "cannot be used with --simulate"},
      {"--simulate --node-speed 0", "--node-speed"},
      {"--simulate --node-speed 0.1,,1", "empty item"},
      {"--latency 1ms,2ms", "needs --simulate"},
      {"--task-size 0", "--task-size must be from"},
      {"--task-size 1GB", "--task-size must be from"},
      {"--task-size 1kB --sealed", "is for raw messages"},
      {"-o -", "must name a directory"}};
  for (const auto& [flags, cause] : causes) {
    refused("counterchain sweep " + flags, 2, cause);
  }
  EXPECT_FALSE(exists("results"));
  refused("counterchain sweep -o short", 3, "cannot create the directory");
}

}  // namespace
}  // namespace counterchain::test
