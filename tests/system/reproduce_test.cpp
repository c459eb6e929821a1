#include <nlohmann/json.hpp>
#include <set>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;
using testing::Not;

using Reproduce = Program;

TEST_F(Reproduce, JudgesAllFivePapers) {
  EXPECT_THAT(ok("counterchain reproduce --quick --repeat 1 --threads 2 -o out"),
              HasSubstr("CBC, CC and CTR on 1000 kB"));
  std::set<std::string> papers;
  for (const auto& claim : nlohmann::json::parse(read("out/claims.json"))) {
    papers.insert(claim.at("paper").get<std::string>());
    for (const char* field : {"claim", "reported", "observed", "rule", "timing"}) {
      EXPECT_NE(claim.at(field), "") << claim;
    }
    EXPECT_THAT(claim.at("verdict").get<std::string>(),
                AnyOf("holds", "does not hold", "not testable"));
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
}

TEST_F(Reproduce, RefusesAnUnknownPaper) {
  refused("counterchain reproduce speck spek", 2, "unknown paper");
  EXPECT_FALSE(exists("results"));
}

}  // namespace
}  // namespace counterchain::test
