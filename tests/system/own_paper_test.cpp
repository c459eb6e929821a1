#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class OwnPaper : public Program {
 protected:
  OwnPaper() { ok("cp '" + data_file("../../docs/example-paper.json").string() + "' paper.json"); }

  json claims(const std::string& results = "results") const {
    return json::parse(read(results + "/claims.json"));
  }

  // The example, with the first of those words replaced.
  void write_changed(std::string_view words, std::string_view others) const {
    std::string text = read("paper.json");
    write("changed.json", text.replace(text.find(words), words.size(), others));
  }
};

TEST_F(OwnPaper, TheExampleIsTimedCountedAndAudited) {
  EXPECT_THAT(ok("counterchain reproduce paper.json --threads 2 --repeat 2"),
              AllOf(HasSubstr("AES-128 in CTR, two cores against one"),
                    HasSubstr("\ninconclusive   Two cores make CTR")));
  const json timed = claims().at(0);
  EXPECT_EQ(timed["paper"], "fast-ctr");
  EXPECT_EQ(timed["finding"], "inconclusive");
  EXPECT_GT(timed["value"].get<double>(), 0);
  EXPECT_NEAR(timed["least"].get<double>(), 1.44, 1e-9);
  EXPECT_EQ(claims().at(1)["value"], 0.5);
  EXPECT_EQ(claims().at(1)["finding"], "confirmed");
  EXPECT_EQ(claims().at(2)["finding"], "confirmed");
  ok("cd results; ls plots/fast-ctr-speed-up*.{svg,pdf,gp} tables/fast-ctr-claims.{csv,tex}");

  ok("rm -r paper.json results/{report.html,plots,tables}; mv results/claims.json .");
  ok("counterchain report results; test -s results/tables/fast-ctr-claims.tex");
  EXPECT_EQ(claims().at(1), claims(".").at(1));
  EXPECT_NEAR(claims().at(0)["value"].get<double>(), timed["value"].get<double>(), 1e-3);
}

TEST_F(OwnPaper, OnlyAnUndecidedClaimsRunsAreRepeated) {
  ok("counterchain reproduce paper.json --simulate --node-speed 0.1 --repeat 1 --budget 0.1s");
  EXPECT_TRUE(claims().at(0)["low"].is_number());
  EXPECT_EQ(ok("awk -F, '$14 == 7 { print $2, $6, $7 }' results/results.csv | sort"),
            "ctr 4000000 1\nctr 4000000 2\n");
}

TEST_F(OwnPaper, ABusyHostIsFlaggedAndDecidesNothing) {
  const std::string on_one_core = "exec taskset -c \"$(taskset -cp $$ | grep -o '[0-9]*$')\" ";
  const auto hog = start(on_one_core + "sh -c 'while :; do :; done'");
  write("paper.json", R"({"name": "slow", "repeats": 20,
      "studies": {"cipher": "des", "mode": "cbc", "nodes": 1, "size": 1000000},
      "claims": {"claim": "DES takes no time", "figure": "ms", "time": "end to end", "most": 1}})");
  const Outcome outcome = run(on_one_core + "counterchain reproduce paper.json --budget 0");
  EXPECT_THAT(outcome.err, HasSubstr("The host was busy"));
  EXPECT_EQ(claims().at(0)["finding"], "inconclusive");
  EXPECT_EQ(json::parse(read("results/results.json"))["results"][0]["busy"], true);
  EXPECT_THAT(read("results/report.html"), HasSubstr("on a busy host"));
}

TEST_F(OwnPaper, ReadsTheSameHoweverItWasSavedAndItsTextStaysText) {
  write("plain",
        R"({"name": "x", "title": "<script>é</script>", "claims": {"claim": "=1+1 \\input{x}",
      "scheme": {"cipher": "AES-128", "mode": "ecb"}, "checks": "repeated-blocks"}})");
  ok(R"(sed '1s/^/\xef\xbb\xbf/; s/$/\r/' plain > 'my paper.json'
        counterchain reproduce 'my paper.json'; counterchain report results)");
  EXPECT_EQ(claims().at(0)["finding"], "refuted");
  EXPECT_THAT(read("results/report.html"), HasSubstr("&#60;script&#62;é"));
  EXPECT_THAT(read("results/tables/x-claims.csv"), HasSubstr("'=1+1"));
  EXPECT_THAT(read("results/tables/x-claims.tex"), Not(HasSubstr("\\input{x}")));
}

TEST_F(OwnPaper, AMistakeIsNamedWithItsFileAndPlace) {
  const std::vector<std::array<std::string, 3>> mistakes{
      {R"("nodes": 2, "size")", R"("node": 2, "size")", "claims[0].at: unknown key 'node'"},
      {"end to end", "end-to-end", "claims[0].time: unknown value 'end-to-end'"},
      {R"("unit":)", R"("unit")", "bad JSON: parse error at line 4"},
      {R"("value": 1.6)", R"("value": 1.6, "value": 2)", "claims[0].value: the key is given twice"},
      {R"("value": 0.5)", R"("value": 0.5, "at": {})", "claims[1].at: the key is given twice"},
      {R"("MB")", std::string(100'000, '['), "unit[0][0][0]"},
      {R"("value": 1.6)", R"("value": "1.6")", "claims[0].value: it must be a number"},
      {R"("value": 1.6,)", "", "claims[0]: the key 'value' is missing"},
      {R"("size": 4)", R"("size": 3)", "claims[0]: it selects nothing that a study runs"},
      {R"({"mode": "cbc"})", R"({"mode": "cc"})", "claims[1]: it needs aes-128 cc"},
      {"repeated-blocks", "repeats", "claims[2].checks: unknown value 'repeats'"},
      {"[1.5, 1.6]", "[1.5]", "exhibits[0].columns[0].printed: it has 1 values"},
      {R"("nodes": 2, "size")", R"("nodes": [2, 4], "size")",
       "claims[0]: nodes[1] selects nothing"},
      {R"(rows": [1, 4])", R"(rows": [1, 8])", "exhibits[0].columns[0].printed[1]: no study runs"},
      {R"(, "rule": "matches")", "", "claims[1]: a `value` needs a `rule`"},
      {"repeated-blocks", "logistic-paper-range", "claims[2].checks: that check needs"},
      {R"("columns": [)", R"("columns": ["CTR?", )", "exhibits[0].columns[0]: no column before it"},
      {R"("claims":)", R"("audits": {"title": "T"}, "claims":)", "audits: it needs `columns`"},
      {R"("claims":)",
       R"("audits": {"title": "T", "rows": {"title": "R", "check": "passes", "printed": "one"}}, "claims":)",
       "audits.rows.printed: it has 1 values, and `columns` has 0"},
      {"aes-128", "aes-129", "usual.cipher: unknown cipher"},
      {"[1, 2]", "[1, -2]", "studies[0].nodes[1]: it must be a whole number"},
      {"fast-ctr", "../up", "name: it must be 1 to 60 letters"}};
  for (const auto& [words, others, cause] : mistakes) {
    write_changed(words, others);
    refused("counterchain reproduce changed.json", 2, "changed.json: " + cause);
  }
  write_changed("1.6 times", "twice");
  refused("counterchain reproduce paper.json changed.json", 2, "have the name fast-ctr");
  EXPECT_FALSE(exists("results"));
  ok("mkdir own; cp paper.json own/claims.json");
  refused("counterchain reproduce own/claims.json -o own --force", 2, "would replace the input");
}

TEST_F(OwnPaper, ACheckThatCouldNotRunConfirmsNothing) {
  write("paper.json", R"({"name": "x", "claims": {"claim": "It looks random",
      "scheme": {"cipher": "aes-128", "mode": "ctr"}, "checks": ["repeated-blocks", "practrand"]}})");
  ok("PATH=$(dirname \"$(command -v counterchain)\") counterchain reproduce paper.json");
  EXPECT_EQ(claims().at(0)["finding"], "not testable");
}

}  // namespace
}  // namespace counterchain::test
