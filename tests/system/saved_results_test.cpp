#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class SavedResults : public Program {
 protected:
  void copy_stored() const { ok("cp -r '" + data_file("results-1").string() + "'/* ."); }

  json compared(const std::string& directories) const {
    return json::parse(ok("counterchain compare --json " + directories));
  }

  const std::string sweep =
      "counterchain sweep --cipher des --mode cbc,cc --sizes 1MB --nodes 1,2 --repeat 40";
};

TEST_F(SavedResults, AKilledSweepGoesOnAndEndsWithEachRunOnce) {
  for (const std::string& command : {sweep, sweep + " --local 2"}) {
    const auto first = start("exec " + command + " --resume");
    ASSERT_TRUE(eventually([&] { return !run("sed -n 4p results/results.csv").out.empty(); }));
    first->signal(SIGKILL);
    first->wait();
    const std::string kept = read("results/results.csv");
    ok("printf des,cc,no >> results/results.csv; counterchain report results");
    EXPECT_THAT(read("results/report.html"), HasSubstr("not finished"));

    ok(command + " --resume");
    EXPECT_THAT(read("results/results.csv"), testing::StartsWith(kept));
    EXPECT_EQ(ok("cut -d, -f2,7,14 results/results.csv | sort | uniq -u | wc -l"), "161\n");
    const json summary = json::parse(read("results/results.json"));
    EXPECT_EQ(summary["complete"], true);
    EXPECT_EQ(summary["results"][3]["repeats"], 40);
    ok("rm -r results");
  }
}

TEST_F(SavedResults, ResumingRefusesOtherSettingsAndAnotherBuild) {
  const std::string small = "counterchain sweep --sizes 9 --nodes 1 --repeat 1 ";
  write("data", "123456789");
  ok(small);
  const std::string rows = read("results/results.csv");
  for (const auto& [flags, cause] : {std::pair{"--cipher des", "its cipher was"},
                                     {"--seed 2", "its seed was"},
                                     {"--task-size 4kB", "its task_size was"},
                                     {"--input data", "its input was"},
                                     {"--local 1", "its placement was"},
                                     {"--force", "--force"}}) {
    refused(small + "--resume " + flags, 2, cause);
  }
  refused(small, 2, "--resume");
  ok(R"(sed -i 's/"build": "/&other/' results/results.json)");
  refused(small + "--resume", 2, "its build was");
  EXPECT_EQ(read("results/results.csv"), rows);
  copy_stored();
  refused(small + "--resume -o sweep", 2, "no sweep of this build");
}

TEST_F(SavedResults, StoredRowsAreDrawnAgainAndLeftAsTheyAre) {
  copy_stored();
  EXPECT_THAT(ok("counterchain report sweep"), HasSubstr("simulated 1gbit at node speed 0.5"));
  EXPECT_THAT(ok("counterchain report paper"),
              testing::AllOf(testing::StartsWith("10 claims"), testing::Not(HasSubstr("Rule: ")),
                             HasSubstr("Five threads are much faster than two")));
  EXPECT_THAT(ok("counterchain report paper -v"), HasSubstr("Rule: It holds if"));
  ok("test -s sweep/plots/speed-up.pdf; test -s paper/tables/serpent-logistic-claims.tex");
  ok("diff -r -x report.html -x plots -x tables . '" + data_file("results-1").string() + "'");
}

TEST_F(SavedResults, CompareFindsTheRowsThatAreAFifthSlower) {
  copy_stored();
  EXPECT_EQ(compared("sweep sweep")["differences"], 0);
  // As a spreadsheet saves them.
  ok(R"(cp -r sweep slower
        awk -F, -v OFS=, -v ORS='\r\n' '$2 == "cc" && $7 == 2 { $16 *= 1.2 } { gsub("false", "FALSE") } 1' \
          sweep/results.csv > slower/results.csv)");
  const json found = compared("sweep slower");
  EXPECT_EQ(found["differences"], 1);
  for (const json& each : found["configurations"]) {
    EXPECT_EQ(each["differs"], each["mode"] == "cc" && each["nodes"] == 2);
    EXPECT_NEAR(each["ratio"].get<double>(), each["differs"] == true ? 1.2 : 1, 1e-4);
  }
  EXPECT_THAT(ok("counterchain compare slower sweep"), HasSubstr("faster"));
}

TEST_F(SavedResults, RowsWithSemicolonsOrTabsAndDecimalCommasAreRead) {
  copy_stored();
  for (const std::string separator : {";", "\t"}) {
    ok("cp -rT sweep saved; sed -i -E 's/,/" + separator +
       R"(/g; s/([0-9])\.([0-9])/\1,\2/g' saved/results.csv)");
    EXPECT_EQ(compared("sweep saved")["configurations"], compared("sweep sweep")["configurations"]);
  }
}

TEST_F(SavedResults, QuotedCellsMayHoldTheSeparatorAndQuotes) {
  copy_stored();
  ok(R"(cp -r sweep saved; sed -i -E 's/[^,]+/"&"/g; s/9f673d27f4c0/a,""b""/' saved/results.csv)");
  const json found = compared("sweep saved");
  EXPECT_EQ(found["configurations"], compared("sweep sweep")["configurations"]);
  EXPECT_EQ(found["circumstances"][0]["second"], R"(a,"b")");
}

TEST_F(SavedResults, AWorkerWhoseCpuIsNotOnRecordStopsNoReport) {
  copy_stored();
  json summary = json::parse(read("sweep/results.json"));
  summary["workers"] = json::parse(R"([{"name": "a", "cpu": null, "cores": null, "speed": 1}])");
  write("sweep/results.json", summary.dump());
  EXPECT_THAT(ok("counterchain report sweep"), HasSubstr("simulated 1gbit"));
}

TEST_F(SavedResults, ARecordedLatencyHasADecimalPoint) {
  copy_stored();
  ok("sed -i 's/0.2 ms/1.125ms/' sweep/results.json; counterchain report sweep");
}

TEST_F(SavedResults, ANewRunIsComparedWithAStoredOne) {
  copy_stored();
  ok("counterchain sweep --simulate --link 1gbit --node-speed 0.5 --cipher des --mode cc,ctr "
     "--nodes 1,2 --sizes 200kB --repeat 1");
  const json found = compared("sweep results");
  EXPECT_EQ(found["configurations"].size(), 2U);
  EXPECT_EQ(found["only_in_first"], 2);
  EXPECT_EQ(found["circumstances"][0]["name"], "build");
}

TEST_F(SavedResults, WhatCannotBeReadIsNamed) {
  copy_stored();
  refused("counterchain report nowhere", 2, "no file nowhere/results.csv");
  refused("counterchain report sweep/results.csv", 2, "name the directory");
  refused("counterchain compare sweep", 2, "two directories");
  refused("counterchain compare sweep paper", 2, "share no configuration");
  ok("sed -i '3s/encrypt/sideways/' sweep/results.csv; sed -i 2,\\$d paper/results.csv");
  refused("counterchain report sweep", 2, "sweep/results.csv, line 3");
  refused("counterchain report paper", 2, "has no runs");
  EXPECT_FALSE(exists("nowhere"));
}

}  // namespace
}  // namespace counterchain::test
