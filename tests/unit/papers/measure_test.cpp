#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "coordinator/research/measure/difference.hpp"
#include "coordinator/research/measure/runner.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/unit/papers/fake_testbed.hpp"

namespace counterchain {
namespace {

using test::FakeTestbed;
using testing::ElementsAre;

void time_grid(const Grid& grid, Testbed& testbed, bool sealed = false) {
  const test::ScratchDirectory scratch;
  const report::Directory directory(scratch.path());
  Record record(directory, testbed, {});
  Workload workload(seeded_data(grid.sizes.back(), 1), 1);
  const Series series{"", combinations(grid, {.sealed = sealed}), 2};
  Runner(series, workload, testbed, record).run_planned();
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

TEST(Estimate, ASequentialIntervalNeedsSevenSamples) {
  EXPECT_TRUE(std::isinf(sequential_median_of({1, 2, 3, 4, 5, 6}, 0.05).low));
  const Estimate seven = sequential_median_of({7, 1, 2, 3, 4, 5, 6}, 0.05);
  EXPECT_THAT((std::vector{seven.value, seven.low, seven.high}), ElementsAre(4, 1, 7));
}

TEST(Estimate, OnlyTheSequentialIntervalKeepsItsConfidenceWhenLookedAtAfterEachSample) {
  constexpr int tries = 400;
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> noise;
  int fixed_misses = 0;
  int sequential_misses = 0;
  for (int attempt = 0; attempt < tries; ++attempt) {
    std::vector<double> samples;
    bool fixed = false;
    bool sequential = false;
    while (samples.size() < 60) {
      samples.insert(samples.end(), {noise(random), noise(random)});
      const auto misses = [](const Estimate& of) { return of.low > 1 || of.high < 1; };
      fixed |= samples.size() >= 6 && misses(median_of(samples));
      sequential |= misses(sequential_median_of(samples, 0.05));
    }
    fixed_misses += fixed ? 1 : 0;
    sequential_misses += sequential ? 1 : 0;
  }
  EXPECT_LE(sequential_misses, tries / 20);
  EXPECT_GT(fixed_misses, tries / 10);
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
  const Gains gains = gains_of(all).at(&all[3]);
  EXPECT_EQ(gains.speedup.value, 2);
  EXPECT_EQ(gains.efficiency, 0.5);
  EXPECT_EQ(gains.reduction, 0.5);
  EXPECT_EQ(gains.lanes, 5);
  EXPECT_FALSE(gains_of(all).at(&all[1]).lanes);
}

TEST(Gains, TheSerialFractionIsKarpAndFlatts) {
  const auto amdahl = [](unsigned nodes) {
    return Outcome({.nodes = nodes}, {{.wall = 0.2 + 0.8 / nodes, .compute = 1}});
  };
  const std::vector all{amdahl(1), amdahl(2), amdahl(8)};
  EXPECT_FALSE(gains_of(all).at(all.data()).serial_fraction);
  EXPECT_NEAR(gains_of(all).at(&all[1]).serial_fraction.value_or(0), 0.2, 1e-12);
  EXPECT_NEAR(gains_of(all).at(&all[2]).serial_fraction.value_or(0), 0.2, 1e-12);
}

TEST(Gains, WeakScalingAllowsForTheLargerSize) {
  const auto outcome = [](unsigned nodes, double seconds) {
    return Outcome({.bytes = 100ULL * nodes, .nodes = nodes, .weak_scaling = true},
                   {{.wall = seconds, .compute = seconds}});
  };
  const std::vector all{outcome(1, 3), outcome(8, 4)};
  EXPECT_DOUBLE_EQ(gains_of(all).at(&all[1]).speedup.value, 6);
  EXPECT_DOUBLE_EQ(gains_of(all).at(&all[1]).efficiency, 0.75);
}

TEST(Runner, WarmsUpAndThenTakesTurnsInShuffledOrder) {
  FakeTestbed testbed(test::on_threads, 8);
  const std::vector<unsigned> nodes{1, 2, 3, 4, 5, 6, 7, 8};
  // Modelled runs, which a busy host cannot spoil.
  time_grid({.ciphers = {"des"},
             .modes = {"cc"},
             .links = {"1gbit"},
             .node_speeds = {0.5},
             .sizes = {1000},
             .nodes = nodes},
            testbed);
  const std::vector<unsigned>& order = testbed.order;
  ASSERT_EQ(order.size(), 3 * nodes.size());
  std::set<std::vector<unsigned>> rounds;
  for (auto start = order.begin(); start != order.end(); start += 8) {
    EXPECT_THAT(*rounds.emplace(start, start + 8).first, testing::UnorderedElementsAreArray(nodes));
  }
  EXPECT_EQ(rounds.size(), 3U);
}

TEST(Runner, CatchesWrongOutput) {
  FakeTestbed testbed(test::on_threads, 2);
  testbed.faulty_nodes = 2;
  Grid grid{.ciphers = {"aes-128"}, .modes = {"ctr"}, .sizes = {1000}, .nodes = {1, 2}};
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    for (const bool sealed : {false, true}) {
      grid.directions = {direction};
      EXPECT_TRUE(test::fails(Failure::workers, "wrong bytes for 1 kB on 2 nodes",
                              [&] { time_grid(grid, testbed, sealed); }));
    }
  }
}

// Seven runs of each of 40 sizes, with 3% of noise and now and then a stall.
SavedResults noisy_run(std::mt19937_64& random, double slowdown_of_first = 1) {
  std::lognormal_distribution<double> noise(0, 0.03);
  SavedResults saved;
  for (std::uint64_t bytes = 1; bytes <= 40; ++bytes) {
    std::vector<Sample> samples(7);
    for (Sample& sample : samples) {
      sample.wall = noise(random) * (bytes == 1 ? slowdown_of_first : 1);
    }
    samples[0].wall *= random() % 4 == 0 ? 3 : 1;
    saved.runs.push_back({"", 0, {{.cipher = "des", .mode = "ctr", .bytes = bytes}, samples}});
  }
  return saved;
}

TEST(Compare, TwoRunsOfOneBuildSeldomDifferHoweverManyConfigurationsTheyHave) {
  std::mt19937_64 random(1);
  int alarms = 0;
  int misses = 0;
  for (int attempt = 0; attempt < 100; ++attempt) {
    const SavedResults first = noisy_run(random);
    const SavedResults second = noisy_run(random);
    const std::vector<Difference> all = differences(first, second);
    alarms += std::ranges::any_of(all, &Difference::differs) ? 1 : 0;
    misses +=
        std::ranges::any_of(
            all, [](const Difference& each) { return each.ratio.low > 1 || each.ratio.high < 1; })
            ? 1
            : 0;
  }
  EXPECT_LE(alarms, 1);
  EXPECT_LE(misses, 10);
}

TEST(Compare, FindsOneConfigurationThatIsAFifthSlower) {
  std::mt19937_64 random(1);
  int found = 0;
  double sum = 0;
  for (int attempt = 0; attempt < 100; ++attempt) {
    const SavedResults first = noisy_run(random);
    const SavedResults second = noisy_run(random, 1.2);
    const Difference slower = differences(first, second).front();
    sum += slower.ratio.value;
    found += slower.differs() ? 1 : 0;
  }
  EXPECT_NEAR(sum / 100, 1.2, 0.01);
  EXPECT_GE(found, 80);
}

TEST(Compare, NeverBlamesTheBuildForABusyHost) {
  std::mt19937_64 random(1);
  const SavedResults first = noisy_run(random);
  SavedResults second = noisy_run(random, 2);
  EXPECT_TRUE(differences(first, second).front().differs());
  for (Sample& sample : second.runs.front().outcome.samples) {
    sample.busy = true;
  }
  EXPECT_FALSE(differences(first, second).front().differs());
}

}  // namespace
}  // namespace counterchain
