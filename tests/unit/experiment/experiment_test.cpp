#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>

#include "common/task/execute.hpp"
#include "coordinator/experiment/paper/judge.hpp"
#include "coordinator/experiment/present/exhibit.hpp"
#include "coordinator/experiment/reproduce.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class InlinePool final : public Pool {
 public:
  InlinePool(unsigned count, bool faulty) : nodes_(count), faulty_(faulty) {}

  PoolTraits traits() const override { return {}; }
  const std::vector<Node>& nodes() const override { return nodes_; }
  Clock& clock() override { return clock_; }
  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    Result result = execute(*task);
    result.data.bytes()[0] ^= faulty_ ? 1 : 0;
    events_.push_back({Event::Kind::replied, node, {ticket, result}});
  }
  std::optional<Event> wait(double /*seconds*/) override {
    Event event = events_.front();
    events_.pop_front();
    return event;
  }

 private:
  std::vector<Node> nodes_;
  bool faulty_;
  WallClock clock_;
  std::deque<Event> events_;
};

class FakeTestbed final : public Testbed {
 public:
  FakeTestbed(std::string_view placement, unsigned nodes)
      : emulates(placement == "cluster"), placement_(placement), nodes_(nodes) {}

  std::string_view placement() const override { return placement_; }
  unsigned nodes() const override { return nodes_; }
  unsigned nodes_on_this_host(unsigned /*first*/) const override { return 0; }
  bool can_emulate() const override { return emulates; }
  std::vector<Node> workers() const override { return {}; }
  Facts facts() const override { return {}; }
  void check(const Configuration& /*configuration*/) const override {}
  JobSettings settings_for(const Configuration& /*configuration*/) const override { return {}; }
  std::unique_ptr<Pool> pool_for(const Configuration& configuration) override {
    order.push_back(configuration.nodes);
    return std::make_unique<InlinePool>(configuration.nodes, configuration.nodes == faulty_nodes);
  }

  bool emulates;
  unsigned faulty_nodes = 0;
  std::vector<unsigned> order;

 private:
  std::string_view placement_;
  unsigned nodes_;
};

void time_grid(const Grid& grid, Testbed& testbed) {
  const test::ScratchDirectory scratch;
  const report::Directory directory(scratch.path());
  Record record(directory, testbed, 1);
  Workload workload(seeded_data(grid.sizes.back(), 1), 1);
  time_series({"", combinations(grid), 2}, workload, testbed, record);
}

const Paper& paper_named(std::string_view name) {
  return *std::ranges::find(papers(), name, &Paper::name);
}

// As if every scheme divided its work perfectly, and a simulated link took a second.
std::vector<Outcome> ideal_outcomes(const Plan& series, double node_speed = 1) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(series.configurations.size());
  for (const Configuration& each : series.configurations) {
    if (each.node_speed != node_speed || (each.simulated() && each.link != series.link)) {
      continue;
    }
    const double compute =
        1e-8 * static_cast<double>(each.bytes) / (each.mode == "cbc" ? 1 : each.nodes);
    outcomes.emplace_back(each, std::vector<Sample>{{.wall = compute + (each.simulated() ? 1 : 0),
                                                     .compute = compute}});
  }
  return outcomes;
}

TEST(Estimate, TheMediansIntervalFollowsTheBinomialTable) {
  std::vector<double> samples(50);
  std::iota(samples.rbegin(), samples.rend(), 1);
  const Estimate fifty = median_of(samples);
  EXPECT_THAT((std::vector{fifty.value, fifty.low, fifty.high}), ElementsAre(25.5, 18, 33));
  const Estimate three = median_of({5, 1, 2});
  EXPECT_THAT((std::vector{three.value, three.low, three.high}), ElementsAre(2, 1, 5));
  EXPECT_NEAR(confidence_with(5), 0.9375, 1e-9);
  EXPECT_NEAR(confidence_with(50), 0.9672, 1e-4);
}

TEST(Estimate, ARatiosIntervalSpansBothTimes) {
  const Estimate speedup = figure_named("speed-up").of({2, 1, 4}, {8, 6, 10}, 0);
  EXPECT_THAT((std::vector{speedup.value, speedup.low, speedup.high}), ElementsAre(4, 1.5, 10));
}

TEST(Grid, OnlyCcHasProcessesAndTakesOneForEachNode) {
  Grid grid{.ciphers = {"des"}, .modes = {"ctr", "cc"}, .sizes = {1}, .nodes = {4, 64}};
  const auto processes = [&] {
    std::vector<unsigned> found;
    for (const Configuration& each : combinations(grid)) {
      found.push_back(each.scheme().processes());
    }
    return found;
  };
  EXPECT_THAT(processes(), ElementsAre(1, 1, 4, 16));
  grid.processes = {2, 3};
  EXPECT_THAT(processes(), ElementsAre(1, 1, 2, 2, 3, 3));
}

TEST(Gains, NodesAndLanesAreKeptApart) {
  const auto outcome = [](const char* kernel, unsigned nodes, double seconds) {
    return Outcome({.kernel = kernel, .nodes = nodes}, {{.wall = seconds, .compute = seconds}});
  };
  const std::vector all{outcome("scalar", 1, 80), outcome("scalar", 4, 20), outcome("auto", 1, 8),
                        outcome("auto", 4, 4)};
  const Gains gains(OutcomeIndex(all), all[3]);
  EXPECT_EQ(gains.speedup.value, 2);
  EXPECT_EQ(gains.efficiency, 0.5);
  EXPECT_EQ(gains.reduction, 0.5);
  EXPECT_EQ(gains.lanes, 5);
  EXPECT_FALSE(Gains(OutcomeIndex(all), all[1]).lanes);
}

TEST(Gains, TheSerialFractionIsKarpAndFlatts) {
  const auto amdahl = [](unsigned nodes) {
    return Outcome({.nodes = nodes}, {{.wall = 0.2 + 0.8 / nodes, .compute = 1}});
  };
  const std::vector all{amdahl(1), amdahl(2), amdahl(8)};
  EXPECT_FALSE(Gains(OutcomeIndex(all), all[0]).serial_fraction);
  EXPECT_NEAR(Gains(OutcomeIndex(all), all[1]).serial_fraction.value_or(0), 0.2, 1e-12);
  EXPECT_NEAR(Gains(OutcomeIndex(all), all[2]).serial_fraction.value_or(0), 0.2, 1e-12);
}

TEST(Gains, WeakScalingAllowsForTheLargerSize) {
  const auto outcome = [](unsigned nodes, double seconds) {
    return Outcome({.bytes = 100ULL * nodes, .nodes = nodes, .weak_scaling = true},
                   {{.wall = seconds, .compute = seconds}});
  };
  const std::vector all{outcome(1, 3), outcome(8, 4)};
  EXPECT_DOUBLE_EQ(Gains(OutcomeIndex(all), all[1]).speedup.value, 6);
  EXPECT_DOUBLE_EQ(Gains(OutcomeIndex(all), all[1]).efficiency, 0.75);
}

TEST(Runner, WarmsUpAndThenTakesTurnsInShuffledOrder) {
  FakeTestbed testbed("threads", 8);
  const std::vector<unsigned> nodes{1, 2, 3, 4, 5, 6, 7, 8};
  time_grid({.ciphers = {"des"}, .modes = {"cc"}, .sizes = {1000}, .nodes = nodes}, testbed);
  ASSERT_EQ(testbed.order.size(), 3 * nodes.size());
  std::set<std::vector<unsigned>> rounds;
  for (auto start = testbed.order.begin(); start != testbed.order.end(); start += 8) {
    EXPECT_THAT(*rounds.emplace(start, start + 8).first, testing::UnorderedElementsAreArray(nodes));
  }
  EXPECT_EQ(rounds.size(), 3U);
}

TEST(Runner, CatchesWrongOutput) {
  FakeTestbed testbed("threads", 2);
  testbed.faulty_nodes = 2;
  Grid grid{.ciphers = {"aes-128"}, .modes = {"ctr"}, .sizes = {1000}, .nodes = {1, 2}};
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    for (const bool sealed : {false, true}) {
      grid.directions = {direction};
      grid.sealed = sealed;
      EXPECT_TRUE(test::fails(Failure::workers, "wrong bytes for 1 kB on 2 nodes",
                              [&] { time_grid(grid, testbed); }));
    }
  }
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
  EXPECT_THAT(nodes_of("counter-chain", {"cluster", 8}, true), ElementsAre());
  EXPECT_THAT(nodes_of("counter-chain", {"cluster", 4}, true), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(nodes_of("counter-chain", {"threads", 64}, true), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(nodes_of("speck", {"threads", 2}, false), ElementsAre(1, 2));
  EXPECT_THAT(nodes_of("speck", {"threads", 2}, true), ElementsAre(1, 2, 4, 6, 8));
  EXPECT_THAT(nodes_of("double-des", {"cluster", 64}, true), testing::Contains(1));
  EXPECT_THAT(nodes_of("speck", {"", 0}, false), ElementsAre());
}

TEST(Plan, EmulatesAPapersHardwareOnlyOnWorkersThatCan) {
  FakeTestbed testbed("cluster", 8);
  for (const bool emulates : {true, false}) {
    testbed.emulates = emulates;
    const Plan made = plan(paper_named("counter-chain"), {}, testbed);
    EXPECT_NEAR(made.paper_speed * made.host_rate, 0.5e6, 0.01e6);
    EXPECT_GT(std::ranges::count(made.configurations, made.paper_speed, &Configuration::node_speed),
              8);
    for (const Configuration& each : made.configurations) {
      EXPECT_EQ(each.simulated(), each.node_speed != 1 && !emulates) << describe(each);
    }
  }
}

TEST(Plan, ANodeSpeedReplacesTheCalibration) {
  const FakeTestbed testbed("", 0);
  const Plan usual = plan(paper_named("double-des"), {}, testbed);
  EXPECT_NEAR(mebibyte / (usual.paper_speed * usual.host_rate), 5.235, 0.03);
  EXPECT_EQ(plan(paper_named("double-des"), {.node_speed = 0.5}, testbed).paper_speed, 0.5);
}

void expect_complete(const Paper& paper, const Plan& made, bool lacks_network) {
  const Evidence evidence(ideal_outcomes(made), lacks_network);
  const Evidence slow(ideal_outcomes(made, made.paper_speed), lacks_network);
  const Evidence* own = paper.hardware ? &slow : nullptr;
  for (const SpeedClaim& claim : paper.claims) {
    EXPECT_THAT(judge(claim, evidence, own).observed, HasSubstr("end to end")) << claim.claim;
  }
  for (const Exhibit& exhibit : paper.exhibits) {
    const report::Table table = render(paper, exhibit, evidence, own).table;
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      EXPECT_TRUE(std::ranges::any_of(table.rows, [&](const report::Row& row) {
        return !row.at(column).empty() && (column < 2 || row[1] != "paper");
      })) << table.title;
    }
  }
}

TEST(Papers, EveryPlanHasTheRunsForEveryClaimAndTable) {
  for (const Paper& paper : papers()) {
    for (const FakeTestbed& testbed : {FakeTestbed("threads", 2), {"cluster", 4}, {"", 0}}) {
      const Plan quick = plan(paper, {.quick = true}, testbed);
      EXPECT_LE(largest_size(quick.configurations), 4 * mebibyte);
      expect_complete(paper, quick, false);
    }
    expect_complete(paper, plan(paper, {}, FakeTestbed("threads", 2)), true);
  }
}

TEST(Judge, ComparesASimulatedTimeWithASimulatedBaseline) {
  const auto outcome = [](const char* link, unsigned nodes, double seconds) {
    return Outcome({.link = link, .nodes = nodes}, {{.wall = seconds, .compute = seconds}});
  };
  const std::vector outcomes{outcome("", 1, 10), outcome("none", 1, 8), outcome("none", 4, 2)};
  const SpeedClaim claim{.comparison = {.at = {.nodes = {4}},
                                        .against = {.nodes = {1}},
                                        .figure = &figure_named("speed-up")}};
  EXPECT_THAT(judge(claim, {outcomes, false}).observed, testing::StartsWith("4.00×"));
}

TEST(Judge, OneSizeRefutesTheCrossoverClaimAndOursIsGiven) {
  const Paper& paper = paper_named("serpent-lorenz");
  std::vector<Outcome> outcomes = ideal_outcomes(plan(paper, {}, FakeTestbed("threads", 2)));
  for (Outcome& outcome : outcomes) {
    if (outcome.configuration.nodes == 2 && outcome.configuration.bytes < 500 * paper.unit_bytes) {
      outcome.wall.value *= 10;
    }
  }
  const Claim judged = judge(paper.claims.at(2), {outcomes, false});
  EXPECT_EQ(judged.verdict, Verdict::does_not_hold);
  EXPECT_THAT(judged.observed, HasSubstr("crossover is at 500 blocks"));
}

TEST(Judge, SaysWhenNoiseCouldChangeTheVerdict) {
  const std::vector outcomes{Outcome({}, {{.compute = 1}, {.compute = 2}, {.compute = 4}})};
  const auto with_limit = [&](double most) {
    return judge({.comparison = {.figure = &figure_named("s")}, .most = most}, {outcomes, false});
  };
  EXPECT_EQ(with_limit(3).verdict, Verdict::holds);
  EXPECT_THAT(with_limit(3).observed, HasSubstr("reaches across"));
  EXPECT_THAT(with_limit(5).observed, testing::Not(HasSubstr("reaches across")));
}

TEST(Judge, TheVerdictFollowsTheRunsAndTheRule) {
  const std::vector<Outcome> outcomes =
      ideal_outcomes(plan(paper_named("counter-chain"), {}, FakeTestbed("threads", 2)));
  const Evidence evidence(outcomes, true);
  SpeedClaim claim{.comparison = {.at = {.ciphers = {"des"}, .modes = {"cc"}, .nodes = {2}},
                                  .against = {.modes = {"cbc"}},
                                  .figure = &figure_named("reduction")},
                   .least = 65};
  const Claim judged = judge(claim, evidence);
  EXPECT_EQ(judged.verdict, Verdict::does_not_hold);
  EXPECT_EQ(judged.timing, "measured");
  EXPECT_EQ(judged.observed, "50.0% in compute time (measured); 0.3% end to end (simulated)");
  EXPECT_THAT(judged.rule, HasSubstr("at least 65% on average over 5 configurations"));

  claim.comparison.at.nodes = {2, 8};
  EXPECT_EQ(judge(claim, evidence).verdict, Verdict::holds);
  EXPECT_EQ(judge(claim, evidence).timing, "simulated");
  claim.each = true;
  EXPECT_EQ(judge(claim, evidence).verdict, Verdict::does_not_hold);
  claim.comparison.at.nodes = {3};
  EXPECT_EQ(judge(claim, evidence).verdict, Verdict::not_testable);
}

}  // namespace
}  // namespace counterchain
