#include "coordinator/research/papers/judge.hpp"

#include <gmock/gmock.h>

#include "coordinator/research/papers/claim_display.hpp"

namespace counterchain {
namespace {

using testing::HasSubstr;

// Claims about CTR on several nodes against one, judged from made-up times.
class Judge : public testing::Test {
 protected:
  // The times repeat until there are that many rounds.
  Outcome& add(unsigned nodes, const std::vector<double>& seconds, const Platform& on = {},
               unsigned rounds = 12) {
    std::vector<Sample> samples;
    for (unsigned round = 0; round < rounds; ++round) {
      const double time = seconds[round % seconds.size()];
      samples.push_back({.wall = time, .compute = time, .round = round + 1});
    }
    return outcomes.emplace_back(Configuration{.cipher = "des",
                                               .mode = "ctr",
                                               .link = on.link,
                                               .node_speed = on.node_speed,
                                               .bytes = 800,
                                               .nodes = nodes},
                                 samples);
  }

  Claim judged(const std::string& keys) {
    Json claim{{"claim", "It is fast"},
               {"at", {{"nodes", 4}}},
               {"against", {{"nodes", 1}}},
               {"figure", "speed-up"},
               {"time", "end to end"}};
    claim.update(Json::parse("{" + keys + "}"));
    file["claims"] = claim;
    const Paper paper = read_paper({file, "paper.json"}, PaperUse::to_run);
    const Dossier dossier(paper, setup, outcomes);
    undecided = undecided_in(dossier);
    return judge(paper.claims[0].claim, std::get<SpeedTest>(paper.claims[0].test), dossier);
  }

  Finding found(const std::string& keys) { return judged(keys).finding; }

  // The paper's nodes are taken to do 1 MB/s, and may have done 10.
  void give_it_hardware() {
    file.update(Json::parse(R"({"link": "1gbit", "hardware": {"bytes_per_second": 1e6,
        "scheme": {"cipher": "des", "mode": "ctr"}, "range": {"bytes_per_second": 1e7}}})"));
    setup = {.lacks_network = true, .own = slow, .range = {fast}, .host_rate = 1e8};
  }

  const Platform slow{"1gbit", 0.01};
  const Platform fast{"1gbit", 0.1};
  Json file = Json::parse(R"({"name": "made-up",
      "studies": {"cipher": "des", "mode": "ctr", "size": 800, "nodes": [1, 2, 4]}})");
  counterchain::Setup setup;
  std::vector<Outcome> outcomes;
  Undecided undecided;
};

TEST_F(Judge, TheWholeIntervalDecides) {
  add(1, {12});
  add(4, {4, 5, 6});
  const Claim claim = judged(R"("least": 2)");
  EXPECT_EQ(claim.finding, Finding::confirmed);
  EXPECT_TRUE(undecided.configurations.empty());
  const Json json = json_of(claim, "made-up");
  EXPECT_EQ(Json({json["low"], json["value"], json["high"], json["least"], json["most"]}).dump(),
            "[2.0,2.4,3.0,2.0,null]");
  EXPECT_EQ(found(R"("least": 3.1)"), Finding::refuted);
  EXPECT_EQ(found(R"("most": 1.9)"), Finding::refuted);
  EXPECT_EQ(found(R"("least": 2.1)"), Finding::inconclusive);
  EXPECT_EQ(undecided.configurations.size(), 2U);
  EXPECT_EQ(found(R"("least": 2.9)"), Finding::inconclusive);
  EXPECT_EQ(found(""), Finding::not_testable);
  EXPECT_EQ(found(R"("least": 1, "at": {"nodes": 2})"), Finding::not_testable);
}

TEST_F(Judge, ThreeRoundsDecideNothing) {
  add(1, {12}, {}, 3);
  add(4, {4}, {}, 3);
  EXPECT_EQ(found(R"("least": 2)"), Finding::inconclusive);
  EXPECT_TRUE(undecided.lacks_rounds);
}

TEST_F(Judge, PairingCancelsTheHostsDrift) {
  add(1, {3, 30, 300});
  add(4, {1, 10, 100});
  EXPECT_EQ(found(R"("least": 2.99, "most": 3.01)"), Finding::confirmed);
}

TEST_F(Judge, MatchingAFigureIsNotBeingAtLeastAsGood) {
  add(1, {12});
  add(4, {4});
  const Claim better = judged(R"("value": 2, "rule": "at least as good")");
  EXPECT_EQ(better.finding, Finding::confirmed);
  EXPECT_EQ(better.agreement, "above");
  EXPECT_EQ(found(R"("value": 2, "rule": "matches")"), Finding::refuted);
  const Claim same = judged(R"("value": 3.2, "rule": "matches")");
  EXPECT_EQ(same.finding, Finding::confirmed);
  EXPECT_EQ(same.agreement, "matches");
  EXPECT_EQ(found(R"("value": 3, "rule": "fitted")"), Finding::fitted);
}

TEST_F(Judge, OneConfigurationRefutesAClaimAboutEach) {
  add(1, {12});
  add(2, {8});
  add(4, {4});
  EXPECT_EQ(found(R"("at": {"nodes": [2, 4]}, "least": 2)"), Finding::confirmed);
  const Claim each = judged(R"("at": {"nodes": [2, 4]}, "least": 2, "each": true)");
  EXPECT_EQ(each.finding, Finding::refuted);
  EXPECT_THAT(each.observed, HasSubstr("is des ctr, 800 B on 2 nodes, at 1.50×"));
}

TEST_F(Judge, AFigureBeyondDividingTheWorkConfirmsNothing) {
  add(1, {12});
  add(4, {2});
  const Claim noise = judged(R"("least": 3)");
  EXPECT_EQ(noise.finding, Finding::inconclusive);
  EXPECT_THAT(noise.observed, HasSubstr("noise, since dividing the work can give 4.00× at best"));
  EXPECT_EQ(found(R"("least": 5)"), Finding::refuted);
}

TEST_F(Judge, TheToleranceMakesNoFigurePossible) {
  add(1, {12});
  add(4, {3});
  EXPECT_EQ(found(R"("value": 4, "rule": "at least as good")"), Finding::confirmed);
  EXPECT_EQ(found(R"("value": 4.2, "rule": "at least as good")"), Finding::refuted);
}

TEST_F(Judge, ABusyOrOversubscribedHostRefutesNothing) {
  for (bool Sample::* const flag : {&Sample::busy, &Sample::oversubscribed}) {
    outcomes.clear();
    add(1, {12});
    for (Sample& sample : add(4, {12}).samples) {
      sample.*flag = true;
    }
    EXPECT_EQ(found(R"("least": 2)"), Finding::inconclusive);
  }
}

TEST_F(Judge, AFewSpoiledRoundsAreLeftOut) {
  add(1, {12});
  for (Sample& sample : add(4, {4, 4, 40}).samples) {
    sample.busy = sample.wall == 40;
  }
  const Claim claim = judged(R"("least": 3)");
  EXPECT_EQ(claim.finding, Finding::confirmed);
  EXPECT_EQ(claim.certainty, "8 rounds put the speed-up at 3.00×.");
}

TEST_F(Judge, ComparesASimulatedTimeWithASimulatedBaseline) {
  add(1, {10});
  add(1, {8}, {"none"});
  add(4, {2}, {"none"});
  const Claim claim = judged("");
  EXPECT_EQ(claim.observed, "End to end, it is 4.00× as fast (simulated).");
  EXPECT_EQ(claim.timing, "simulated");
}

TEST_F(Judge, AFigureBetweenThoseOfTwoKindsOfHardwareIsConditional) {
  give_it_hardware();
  for (const auto& [platform, seconds] :
       {std::pair{slow, 4.0}, {fast, 8.0}, {{"1gbit", 1}, 24.0}}) {
    add(1, {12}, platform);
    add(4, {seconds}, platform);
  }
  const Claim between = judged(R"("value": 2, "rule": "matches")");
  EXPECT_EQ(between.finding, Finding::conditional);
  EXPECT_THAT(between.condition, HasSubstr("holds in between"));
  EXPECT_EQ(found(R"("value": 1, "rule": "matches")"), Finding::refuted);
  EXPECT_EQ(found(R"("value": 3.8, "rule": "matches")"), Finding::refuted);
}

TEST_F(Judge, OnlyAllTheHardwareThatFitsThePaperConfirmsOrRefutes) {
  give_it_hardware();
  for (const auto& [platform, seconds] :
       {std::pair{slow, 4.0}, {fast, 8.0}, {{"1gbit", 1}, 24.0}}) {
    add(1, {12}, platform);
    add(4, {seconds}, platform);
  }
  EXPECT_EQ(found(R"("least": 1.2)"), Finding::confirmed);
  EXPECT_EQ(found(R"("least": 3.5)"), Finding::refuted);
  EXPECT_EQ(found(R"("most": 2)"), Finding::conditional);
  const Claim claim = judged(R"("least": 2)");
  EXPECT_EQ(claim.finding, Finding::conditional);
  EXPECT_EQ(claim.condition,
            "It holds with nodes of 1 MB/s on 1gbit (3.00×). It fails with nodes of 10 MB/s on "
            "1gbit (1.50×).");
}

TEST_F(Judge, WhatFailsOnAllTheHardwareIsRefutedWhateverCountingAllows) {
  give_it_hardware();
  file["hardware"]["range"]["calls"] = true;
  for (const Platform& platform : {slow, fast, {"1gbit", 1}}) {
    add(1, {12}, platform);
    add(4, {8}, platform);
  }
  EXPECT_EQ(found(R"("least": 3, "time": "calls")"), Finding::confirmed);
  EXPECT_EQ(found(R"("least": 3)"), Finding::refuted);
  EXPECT_EQ(found(R"("most": 2)"), Finding::confirmed);
}

TEST_F(Judge, OneClusterCannotRefuteAPaperWhoseHardwareIsUnknown) {
  give_it_hardware();
  setup.lacks_network = false;
  setup.range.clear();
  add(1, {1});
  add(4, {1});
  add(1, {12}, {"", slow.node_speed});
  add(4, {4}, {"", slow.node_speed});
  EXPECT_EQ(found(R"("least": 2)"), Finding::conditional);
  EXPECT_EQ(found(R"("least": 3.5)"), Finding::inconclusive);
  EXPECT_EQ(found(R"("least": 4.5)"), Finding::refuted);
}

TEST_F(Judge, SaysAFigureInWordsWithoutASign) {
  add(1, {12});
  add(2, {15});
  add(4, {3, 4});
  const std::string saving = R"("figure": "reduction", "at": {"nodes": )";
  EXPECT_EQ(judged(saving + "2}").observed, "End to end, it takes 25.0% more time (measured).");
  EXPECT_EQ(judged(saving + R"([2, 4]}, "each": true)").brief,
            "measured: 25.0% more to 70.8% less time");
  EXPECT_EQ(judged(saving + "4}").certainty,
            "12 rounds put the time reduction between 66.7% and 75.0%, if no more is counted than "
            "dividing the work can give.");
  EXPECT_EQ(
      judged(R"("figure": "ms saved", "rivals_name": "two nodes",
                      "rivals": {"at": {"nodes": 2}, "against": {"nodes": 1}})")
          .observed,
      "End to end, it takes 8500 ms less time (measured). The time saved is 11500 ms more than "
      "that of two nodes.");
}

TEST_F(Judge, ACardShowsWhatDoesNotAssumeThePapersHardware) {
  give_it_hardware();
  for (const auto& [platform, seconds] : {std::pair{slow, 3.0}, {fast, 4.0}, {{"1gbit", 1}, 8.0}}) {
    add(1, {12}, platform);
    add(4, {seconds}, platform);
  }
  const Claim claim = judged(R"("least": 2)");
  EXPECT_EQ(line_for(claim), "confirmed      It is fast [simulated: 4.00× as fast; today 1.50×]\n");
  EXPECT_EQ(judged(R"("time": "compute")").brief, "today, simulated: 1.50× as fast");
  EXPECT_THAT(card_for(claim).facts,
              testing::Contains(testing::Field(
                  &report::Fact::text,
                  "End to end on today's hardware, it is 1.50× as fast (simulated). In compute "
                  "time on today's hardware, it is 1.50× as fast (simulated).")));
}

TEST_F(Judge, CountingNeedsNoTimes) {
  add(1, {1}, {}, 1).samples[0].busy = true;
  add(4, {9}, {}, 1);
  const Claim claim = judged(R"("time": "calls", "value": 4, "rule": "matches")");
  EXPECT_EQ(claim.finding, Finding::confirmed);
  EXPECT_EQ(claim.timing, "argument");
  EXPECT_EQ(claim.observed, "Counting cipher calls, it is 4.00× as fast.");
}

}  // namespace
}  // namespace counterchain
