#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "coordinator/research/audit/audit.hpp"
#include "coordinator/research/papers/judge.hpp"
#include "coordinator/research/papers/reproduce.hpp"
#include "coordinator/research/papers/review.hpp"
#include "coordinator/research/papers/selection.hpp"
#include "tests/unit/papers/fake_testbed.hpp"

namespace counterchain {
namespace {

using test::FakeTestbed;
using testing::ElementsAre;
using testing::HasSubstr;

const Paper& paper_named(std::string_view name) {
  return *std::ranges::find(papers(), name, &Paper::name);
}

// As if every scheme divided its work perfectly, and a simulated link took a second.
std::vector<Outcome> ideal_outcomes(const Plan& series, unsigned rounds = 1) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(series.configurations.size());
  for (const Configuration& each : series.configurations) {
    const double compute =
        1e-8 * static_cast<double>(each.bytes) / each.usable_nodes() / each.node_speed;
    std::vector<Sample> samples;
    for (unsigned round = 1; round <= rounds; ++round) {
      samples.push_back({.wall = compute + (each.has_simulated_link() ? 1 : 0),
                         .compute = compute,
                         .node_speed = each.node_speed,
                         .round = round});
    }
    outcomes.emplace_back(each, samples);
  }
  return outcomes;
}

TEST(Plan, MeasuresWhatItCanAndSimulatesTheRest) {
  const auto nodes_of = [](std::string_view paper, const FakeTestbed& testbed, bool simulated) {
    std::set<unsigned> nodes;
    for (const Configuration& each : plan(paper_named(paper), {}, testbed).configurations) {
      if (each.simulated() == simulated) {
        nodes.insert(each.nodes);
      }
    }
    return nodes;
  };
  EXPECT_THAT(nodes_of("counter-chain", {test::on_a_cluster, 8}, true), ElementsAre());
  EXPECT_THAT(nodes_of("counter-chain", {test::on_a_cluster, 4}, true), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(nodes_of("counter-chain", {test::on_threads, 64}, true), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(nodes_of("speck", {test::on_threads, 2}, false), ElementsAre(1, 2));
  EXPECT_THAT(nodes_of("speck", {test::on_threads, 2}, true), ElementsAre(1, 2, 4, 6, 8));
  EXPECT_THAT(nodes_of("double-des", {test::on_a_cluster, 64}, true), testing::Contains(1));
  EXPECT_THAT(nodes_of("speck", {{}, 0}, false), ElementsAre());
}

TEST(Plan, EmulatesAPapersHardwareOnAClusterThatIsLargeEnough) {
  const Plan made = plan(paper_named("counter-chain"), {}, FakeTestbed(test::on_a_cluster, 8));
  const double speed = made.setup.own.value().node_speed;
  EXPECT_NEAR(speed * made.setup.host_rate, 0.5e6, 0.01e6);
  EXPECT_GT(std::ranges::count(made.configurations, speed, &Configuration::node_speed), 8);
  EXPECT_EQ(std::ranges::count(made.configurations, true, &Configuration::simulated), 0);
}

TEST(Plan, ANodeSpeedReplacesTheCalibration) {
  const FakeTestbed testbed({}, 0);
  const Plan usual = plan(paper_named("double-des"), {}, testbed);
  EXPECT_NEAR(mebibyte / (usual.setup.own.value().node_speed * usual.setup.host_rate), 5.235, 0.03);
  EXPECT_EQ(
      plan(paper_named("double-des"), {.node_speed = 0.5}, testbed).setup.own.value().node_speed,
      0.5);
}

void expect_complete(const Paper& paper, const Plan& made) {
  const std::vector<Outcome> outcomes = ideal_outcomes(made);
  const Dossier dossier(paper, made.setup, outcomes);
  for (const Assertion& assertion : paper.claims) {
    if (const auto* test = std::get_if<SpeedTest>(&assertion.test)) {
      EXPECT_THAT(judge(assertion.claim, *test, dossier).observed,
                  HasSubstr(std::string(test->metric.phrase.substr(1))))
          << assertion.claim.claim;
    }
  }
  for (const Exhibit& exhibit : paper.exhibits) {
    const report::Table table = render(exhibit, dossier).table;
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      EXPECT_TRUE(std::ranges::any_of(table.rows, [&](const report::Row& row) {
        return !row.at(column).empty() && (column < 2 || row[1] != "paper");
      })) << table.title;
    }
  }
}

TEST(Papers, EveryPlanHasTheRunsForEveryClaimAndTable) {
  for (const Paper& paper : papers()) {
    for (const auto& [traits, nodes] :
         {std::pair(test::on_threads, 2U), {test::on_a_cluster, 4U}, {PoolTraits(), 0U}}) {
      const Plan quick = plan(paper, {.quick = true}, FakeTestbed(traits, nodes));
      EXPECT_LE(largest_size(quick.configurations), 4 * mebibyte);
      expect_complete(paper, quick);
    }
    expect_complete(paper, plan(paper, {}, FakeTestbed(test::on_threads, 2)));
  }
}

TEST(Papers, EveryClaimGivesItsSource) {
  for (const Paper& paper : papers()) {
    for (const Assertion& assertion : paper.claims) {
      EXPECT_NE(assertion.claim.source, "") << assertion.claim.claim;
    }
  }
}

const Assertion& assertion_with(const Paper& paper, std::string_view words) {
  return paper.claims.at(std::ranges::find_if(paper.claims,
                                              [&](const Assertion& each) {
                                                return each.claim.claim.find(words) !=
                                                       std::string::npos;
                                              }) -
                         paper.claims.begin());
}

// On nodes that divide their work perfectly, behind links that take no time.
Claim judged_ideally(std::string_view name, std::string_view words) {
  const Paper& paper = paper_named(name);
  const Plan made = plan(paper, {.quick = true}, FakeTestbed({}, 0));
  std::vector<Outcome> outcomes = ideal_outcomes(made, 20);
  for (Outcome& outcome : outcomes) {
    for (Sample& sample : outcome.samples) {
      sample.wall = sample.compute;
    }
  }
  const Assertion& assertion = assertion_with(paper, words);
  return judge(assertion.claim, std::get<SpeedTest>(assertion.test), {paper, made.setup, outcomes});
}

TEST(Papers, AReportedMeasurementIsNoLowerBound) {
  const Claim twice = judged_ideally("double-des", "twice as fast");
  EXPECT_EQ(twice.finding, Finding::refuted);
  EXPECT_EQ(twice.agreement, "above");
  EXPECT_EQ(judged_ideally("counter-chain", "save 69.5%").finding, Finding::refuted);
  EXPECT_EQ(judged_ideally("counter-chain", "save 87%").finding, Finding::confirmed);
}

TEST(Papers, WhatRestsOnACostThatIsNotTimedIsShownAndNotJudged) {
  for (const auto& [paper, words] : {std::pair{"double-des", "On small files"},
                                     {"double-des", "a larger file takes longer"},
                                     {"speck", "2.63 times"},
                                     {"serpent-lorenz", "no significant difference"}}) {
    const Claim claim = judged_ideally(paper, words);
    EXPECT_EQ(claim.finding, Finding::not_testable) << words;
    EXPECT_TRUE(claim.estimate) << words;
  }
}

TEST(Papers, RandomBlocksDoNotHaveAnEntropyOfEight) {
  Auditor auditor({.quick = true});
  const auto finding = [&](std::string_view words) {
    const Assertion& assertion = assertion_with(paper_named("speck"), words);
    return auditor.judge(assertion.claim, std::get<AuditTest>(assertion.test)).finding;
  };
  EXPECT_EQ(finding("entropy of 8"), Finding::refuted);
  EXPECT_EQ(finding("entropy of random data"), Finding::confirmed);
}

TEST(Papers, OneSizeRefutesTheCrossoverClaimAndOursIsGiven) {
  const Paper& paper = paper_named("serpent-lorenz");
  const Plan made = plan(paper, {}, FakeTestbed(test::on_threads, 2));
  const Assertion& crossover = paper.claims.at(1);
  for (const auto& [blocks, finding] :
       {std::pair{500U, Finding::confirmed}, {50'000U, Finding::refuted}}) {
    std::vector<Outcome> outcomes = ideal_outcomes(made, 20);
    for (Outcome& outcome : outcomes) {
      const Configuration& of = outcome.configuration;
      for (Sample& sample : outcome.samples) {
        sample.wall *= of.nodes == 2 && of.bytes < blocks * paper.unit_bytes ? 10 : 1;
      }
    }
    const Claim judged =
        judge(crossover.claim, std::get<SpeedTest>(crossover.test), {paper, made.setup, outcomes});
    EXPECT_EQ(judged.finding, finding);
    EXPECT_THAT(judged.observed,
                HasSubstr("crossover is at " + std::to_string(blocks) + " blocks"));
  }
}

TEST(Papers, TableOneSetsOurCountsAboveThePapersWords) {
  const report::Table table =
      Auditor({}).render(paper_named("counter-chain").audits.at(0), "cc").table;
  // Of CBC, CTR, CCM and CC.
  const auto cells = [&](std::string_view title, std::ptrdiff_t below = 0) {
    const auto row =
        std::ranges::find(table.rows, title, [](const auto& each) { return each[0]; }) + below;
    return report::Row(row->begin() + 2, row->begin() + 7);
  };
  EXPECT_THAT(cells("Chain dependency"), ElementsAre("here", "1000", "1", "1", "125"));
  EXPECT_THAT(cells("Chain dependency", 1),
              ElementsAre("paper", "yes", "no", "", "within a process"));
  // CC adds a call for its counter, one for each of 8 IVs, and 9 for its MAC: 1018, or 125 + 18.
  EXPECT_THAT(cells("Number of passes"), ElementsAre("here", "1.00", "1.00", "2.00", "1.02"));
  EXPECT_THAT(cells("Parallelism"), ElementsAre("here", "1.00", "8.00", "1.78", "7.12"));
  EXPECT_THAT(cells("Message size"), ElementsAre("here", "15", "0", "16", "47"));
  EXPECT_THAT(cells("Block cipher"),
              ElementsAre("here", "64 or 128", "64 or 128", "128", "64 or 128"));
}

TEST(Papers, EachOfSpecksFiguresShowsBothCiphers) {
  const AuditRendering made = Auditor({}).render(paper_named("speck").audits.at(0), "speck");
  EXPECT_EQ(made.plots.size(), 6);
  for (const report::Plot& plot : made.plots) {
    for (const char* label : {"5 rounds", "32 rounds"}) {
      EXPECT_EQ(std::ranges::count(plot.series, label, &report::Series::name), 1) << plot.title;
    }
  }
  EXPECT_THAT(made.pictures.images,
              ElementsAre(testing::Field(&report::Image::caption, testing::EndsWith("plain")),
                          testing::Field(&report::Image::caption, testing::EndsWith("5 rounds")),
                          testing::Field(&report::Image::caption, testing::EndsWith("32 rounds"))));
}

// As on a cluster, where workers emulate only a part of the paper's hardware.
TEST(Papers, AFigureIsDrawnOnceAndWhole) {
  const Paper& paper = paper_named("counter-chain");
  const Exhibit& exhibit = *std::ranges::find(paper.exhibits, "fig4b", &Exhibit::plot);
  for (const auto& [traits, hardware] :
       {std::pair{test::on_a_cluster, on_todays_hardware}, {test::on_threads, on_own_hardware}}) {
    const Plan made = plan(paper, {.quick = true}, FakeTestbed(traits, 8));
    const std::vector<Outcome> outcomes = ideal_outcomes(made);
    const std::vector<report::Plot> plots = render(exhibit, {paper, made.setup, outcomes}).plots;
    ASSERT_EQ(plots.size(), 1);
    EXPECT_THAT(plots[0].notes, ElementsAre(HasSubstr(std::string(hardware))));
    EXPECT_EQ(plots[0].series.back().points.size(), 4);
  }
}

TEST(Calls, AreThoseOfTheCounterChainPapersExample) {
  const auto calls = [](const char* mode, unsigned nodes) {
    return calls_on_critical_path({.cipher = "aes-128",
                                   .mode = mode,
                                   .padding = Padding::none,
                                   .bytes = 16'000,
                                   .nodes = nodes});
  };
  EXPECT_EQ(calls("cbc", 2), 1000);
  EXPECT_EQ(calls("ctr", 2), 500);
  // Beside a chain: the counter, two IVs, and the MAC's three.
  EXPECT_EQ(calls("cc", 2), 500 + 6);
  EXPECT_EQ(calls("ccm", 1), 2 * 1001);
  EXPECT_EQ(calls("ccm", 2), 1001 + 501);
  // Beside the blocks: a piece's hash key and mask, and the coordinator's.
  EXPECT_EQ(calls("gcm", 2), (1000 + 2) / 2 + 2);
  // The nonce, a piece's L, and the coordinator's L and tag.
  EXPECT_EQ(calls("ocb", 1), 1 + 1 + 1000 + 2);
}

TEST(Catalog, PicturesAModeWithoutChainingWithAndWithoutItsBlockKeys) {
  const auto pictures = [](const SchemeNames& names) {
    return checks_with("repeated-blocks", audit::Subject{Scheme(names)}, {}).at(0).figures.size();
  };
  EXPECT_EQ(pictures({"serpent", "ecb", "logistic"}), 2);
  EXPECT_EQ(pictures({"speck", "ctr"}), 0);
}

TEST(Catalog, EveryNameLeadsToItsCheck) {
  const audit::Subject subject{Scheme({"speck", "ctr"}), 1, 2};
  std::set<std::string, std::less<>> made{"nist", "practrand"};
  for (const std::string_view name : audit::check_names()) {
    if (!made.contains(name)) {
      for (const audit::Check& check : checks_with(name, subject, {.quick = true})) {
        made.insert(check.name);
      }
    }
    EXPECT_TRUE(made.contains(name)) << name;
  }
}

}  // namespace
}  // namespace counterchain
