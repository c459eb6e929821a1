#include "coordinator/experiment/reproduce.hpp"

#include <algorithm>

#include "common/base/names.hpp"
#include "common/program/program.hpp"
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

int run(const Options& options) {
  const ReproduceSettings settings{
      .papers = papers_from(options),
      .quick = options.is_on("quick"),
      .repeats = repeats_from(options, 0),
      .seed = seed_from(options),
      .link = options.has("link") ? link_named(options.text("link")) : "",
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
      .options = {{"Runs (of all five papers, unless some are named)",
                   {results_option,
                    replace_results_option,
                    {"quick", "", "3 repeats, and a few sizes up to 4 MiB"},
                    {"repeat", "N", "timed runs of each configuration (default: the paper's)"},
                    {"practrand-keys", "N",
                     "for RNG_test, if it is installed (default: 4; quick: 1)"},
                    seed_option}},
                  placement_options(),
                  simulation_options({"link", "SPEED",
                                      "for the papers that had a network (default: as the "
                                      "report says)"})},
      .max_operands = std::numeric_limits<std::size_t>::max(),
      .run = run};
}

}  // namespace counterchain
