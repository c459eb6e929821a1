#include "coordinator/experiment/reproduce.hpp"

#include <algorithm>

#include "common/base/host.hpp"
#include "common/base/names.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/cli/pool_testbed.hpp"

namespace counterchain {
namespace {

std::vector<const Paper*> papers_from(const Options& options) {
  std::vector<const Paper*> chosen;
  for (const std::string& name : options.operands()) {
    const Paper* paper = &find_named(papers(), name, "paper");
    if (std::ranges::count(chosen, paper) == 0) {
      chosen.push_back(paper);
    }
  }
  if (chosen.empty()) {
    for (const Paper& paper : papers()) {
      chosen.push_back(&paper);
    }
  }
  return chosen;
}

std::optional<double> node_speed_from(const Options& options) {
  const bool has_workers = !options.is_on("simulate") && placement_from(options) != "threads";
  if (!options.has("node-speed") || (has_workers && !slows_workers(options))) {
    return std::nullopt;
  }
  return node_speed_named(options.text("node-speed"));
}

int run(const Options& options) {
  const ReproduceSettings settings{
      .papers = papers_from(options),
      .quick = options.is_on("quick"),
      .repeats = repeats_from(options, 0),
      .seed = seed_from(options),
      .link = options.has("link") ? link_named(options.text("link")) : "",
      .latency = options.has("latency") ? latency_named(options.text("latency")) : usual_latency,
      .node_speed = node_speed_from(options),
      .practrand_keys = options.count("practrand-keys", 1, 1000, 0)};
  const std::unique_ptr<Testbed> testbed = testbed_from(options, available_cores());
  reproduce(settings, *testbed, results_directory(options, "results"));
  return 0;
}

}  // namespace

Command reproduce_command() {
  return {
      .name = "reproduce",
      .synopsis =
          "[counter-chain double-des speck serpent-lorenz serpent-logistic] [-o DIR] [--quick]",
      .summary = "Rerun the papers' experiments and judge their claims",
      .examples =
          {"counterchain reproduce --quick",
           "counterchain reproduce counter-chain --cluster cluster --node-key node.key -o testbed"},
      .options =
          {{"Runs (of all five papers, unless some are named)",
            {results_option,
             replace_results_option,
             {"quick", "", "3 repeats, and a few sizes up to 4 MiB"},
             {"repeat", "N", "timed runs of each configuration (default: the paper's)"},
             {"practrand-keys", "N", "for RNG_test, if it is installed (default: 4; quick: 1)"},
             seed_option}},
           placement_options(),
           {"Simulation and emulation",
            {simulate_option,
             {"link", "SPEED", "for the papers that had a network (default: as the report says)"},
             {"latency", "TIME", "of each simulated message, one way (default: 0.2ms)"},
             {"node-speed", "FACTOR",
              "the papers' nodes as a multiple of this host's speed (default: calibrated "
              "for those that had a network, and otherwise 1)"}}}},
      .max_operands = std::numeric_limits<std::size_t>::max(),
      .run = run};
}

}  // namespace counterchain
