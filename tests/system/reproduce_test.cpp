#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

using Reproduce = Program;

TEST_F(Reproduce, JudgesAllFivePapersInAFewLinesAndPlots) {
  const std::string text = ok("counterchain reproduce --quick --repeat 1 --threads 2 -o out 2>&1");
  const nlohmann::json claims = nlohmann::json::parse(read("out/claims.json"));
  EXPECT_THAT(text,
              testing::StartsWith(std::to_string(claims.size()) + " claims in this quick run: "));
  EXPECT_LE(std::ranges::count(text, '\n'), 130);
  EXPECT_THAT(text, AllOf(ContainsRegex("We[ \n]also[ \n]assume"),
                          HasSubstr("comparing 1000 kB with 200 kB]")));
  EXPECT_LE(std::stoi(ok("ls out/plots/*.gp | wc -l")), 35);
  EXPECT_LE(std::stoi(ok("grep -o '<figure' out/report.html | wc -l")), 35);
  EXPECT_EQ(ok("grep -o 'plots/[^.]*[.]pdf' out/report.html | sort | uniq -d"), "");
  EXPECT_LE(std::stoi(ok("sed 's/<[^>]*>/ /g' out/report.html | wc -w")), 20'000);
  std::set<std::string> papers;
  std::size_t at = 0;
  for (const auto& claim : claims) {
    if (!papers.contains(claim.at("paper"))) {
      at = text.find("  paper  ", text.find("\n== " + claim.at("paper").get<std::string>(), at));
    }
    at = text.find("  " + claim.at("claim").get<std::string>(), at);
    ASSERT_NE(at, std::string::npos) << claim;
    papers.insert(claim.at("paper").get<std::string>());
    for (const char* field : {"claim", "reported", "observed", "rule", "timing"}) {
      EXPECT_NE(claim.at(field), "") << claim;
    }
    for (const char* field : {"value", "low", "high", "least", "most"}) {
      EXPECT_TRUE(claim.at(field).is_number() || claim.at(field).is_null()) << claim;
    }
    EXPECT_THAT(
        claim.at("finding").get<std::string>(),
        AnyOf("confirmed", "conditional", "refuted", "inconclusive", "fitted", "not testable"));
  }
  EXPECT_THAT(papers, testing::ElementsAre("counter-chain", "double-des", "serpent-logistic",
                                           "serpent-lorenz", "speck"));
  EXPECT_THAT(read("out/report.html"), Not(HasSubstr("Not drawn")));
  EXPECT_THAT(read("out/plots/double-des-copies-end-to-end.gp"), HasSubstr("simulated 1gbit"));
  EXPECT_THAT(read("out/results.csv"), HasSubstr("full-copy,double-des"));
}

TEST_F(Reproduce, MeasuresEverythingOnAClusterOfEight) {
  std::vector<Worker> workers;
  std::string list;
  for (int i = 0; i < 8; ++i) {
    list += (i == 0 ? "" : ",") + workers.emplace_back(start_worker("--insecure")).address;
  }
  EXPECT_THAT(
      ok("counterchain reproduce counter-chain --quick --repeat 1 --insecure --workers " + list),
      Not(HasSubstr("simulated")));
  EXPECT_THAT(read("results/results.csv"), HasSubstr(",8,8,scalar,cluster,tcp,"));
  EXPECT_THAT(read("results/results.csv"), Not(HasSubstr("simulated")));
  EXPECT_THAT(read("results/plots/counter-chain-testbed-end-to-end.gp"), HasSubstr("emulated"));
  // The page's other figure is the testbed.
  EXPECT_EQ(ok("ls results/plots/*.gp | wc -l; grep -o '<figure' results/report.html | wc -l"),
            "10\n11\n");
}

TEST_F(Reproduce, ShowsThePapersSavingsOnItsCalibratedHardware) {
  EXPECT_THAT(
      ok("counterchain reproduce counter-chain --quick --repeat 1 -v"),
      AllOf(testing::StartsWith("24 claims"), HasSubstr("CBC, CC and CTR on 1000 kB"),
            ContainsRegex("or[ \n]0[.]50[ \n]MB/s"), HasSubstr("assumption"),
            HasSubstr("quadratic"), HasSubstr("end to end on the paper's hardware (simulated)"),
            HasSubstr("end to end on today's hardware (simulated)"),
            ContainsRegex("simulated 1gbit +below [0-9.]+ MB/s")));
  const nlohmann::json summary = nlohmann::json::parse(read("results/results.json"));
  const nlohmann::json& calibrated = summary["papers"][0]["setup"]["own"];
  std::map<std::pair<std::string, int>, double> seconds;
  for (const nlohmann::json& each : summary["results"]) {
    if (each["node_speed"] == calibrated.at("node_speed") && each["link"] == "100mbit" &&
        each["cipher"] == "des" && each["bytes"] == 200'000) {
      seconds[{each["mode"], each["nodes"]}] = each["wall_seconds"]["median"];
    }
  }
  // The virtual clock makes these the same on any host: 0.4 s of DES, which hides the link.
  const double one_node = seconds.at({"cbc", 1});
  EXPECT_NEAR(one_node, 0.402, 0.02);
  for (const auto& [nodes, least] : {std::pair{2, 0.45}, {4, 0.68}, {8, 0.8}}) {
    EXPECT_GE(1 - seconds.at({"cc", nodes}) / one_node, least) << nodes;
    EXPECT_NEAR(seconds.at({"cbc", nodes}) / one_node, 1, 0.05) << nodes;
    EXPECT_LE(seconds.at({"cc", nodes}) / seconds.at({"ctr", nodes}), 1.1) << nodes;
  }
  for (const char* plot : {"timeline-own", "node-speed", "node-speed-one-host"}) {
    EXPECT_TRUE(exists(std::string("results/plots/counter-chain-") + plot + ".svg")) << plot;
  }
}

TEST_F(Reproduce, RefusesAnUnknownPaper) {
  refused("counterchain reproduce speck spek", 2, "unknown paper");
  EXPECT_FALSE(exists("results"));
}

}  // namespace
}  // namespace counterchain::test
