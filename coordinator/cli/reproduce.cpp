#include "coordinator/research/papers/reproduce.hpp"

#include <algorithm>

#include "common/base/host.hpp"
#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"

namespace counterchain {
namespace {

Paper paper_named(const std::string& name) {
  const bool is_built_in = std::ranges::any_of(
      papers(), [&](const Paper& paper) { return same_name(paper.name, name); });
  std::error_code ignored;
  const bool is_a_file = name.find_first_of("./") != std::string::npos || name == "-" ||
                         std::filesystem::is_regular_file(name, ignored);
  return is_a_file && !is_built_in ? load_paper(name) : find_named(papers(), name, "paper");
}

std::vector<Paper> papers_from(const Options& options) {
  std::vector<Paper> chosen;
  for (const std::string& name : options.operands()) {
    Paper paper = paper_named(name);
    const auto namesake = std::ranges::find(chosen, paper.name, &Paper::name);
    if (namesake == chosen.end()) {
      chosen.push_back(std::move(paper));
    } else if (namesake->definition != paper.definition) {
      throw Error(Failure::usage, "two of the papers have the name " + paper.name,
                  "change the `name` in one file");
    }
  }
  return chosen.empty() ? papers() : chosen;
}

double budget_from(const Options& options) {
  if (options.has("budget")) {
    return parse_seconds(options.text("budget"), "--budget");
  }
  // Whoever gives a number of runs gets that many.
  if (options.has("repeat")) {
    return 0;
  }
  return options.is_on("quick") ? 2 : 120;
}

std::optional<double> node_speed_from(const Options& options) {
  if (!options.has("node-speed") || (names_workers(options) && !slows_workers(options))) {
    return std::nullopt;
  }
  return node_speed_named(options.text("node-speed"));
}

int run_reproduce(const Options& options) {
  plugins_from(options);
  const ReproduceSettings settings{
      .papers = papers_from(options),
      .quick = options.is_on("quick"),
      .repeats = repeats_from(options, 0),
      .budget = budget_from(options),
      .seed = seed_from(options),
      .link = options.has("link") ? link_asked_for(options.text("link")) : "",
      .latency = options.has("latency") ? latency_named(options.text("latency")) : usual_latency,
      .node_speed = node_speed_from(options),
      .practrand_keys = options.count("practrand-keys", 1, 1000, 0),
      .verbose = options.is_on("verbose")};
  // What a CPU quota has no room for is simulated.
  Testbed testbed = testbed_from(options, std::max(1U, static_cast<unsigned>(usable_cores())));
  reproduce(settings, testbed, results_directory(options, "results", options.operands()));
  return 0;
}

}  // namespace

Command reproduce_command() {
  return {
      .name = "reproduce",
      .synopsis = "[PAPER | FILE.json]... [-o DIR] [--quick] [FLAGS]",
      .summary = "Rerun the papers' experiments, or your own, and judge their claims",
      .examples = {"counterchain reproduce --quick",
                   "counterchain reproduce counter-chain double-des --ssh 'node[1-8]' -o testbed",
                   "counterchain reproduce speck serpent-lorenz serpent-logistic -o one-host",
                   "counterchain reproduce my-paper.json -o mine -v"},
      .everyday = {"quick", "output", "force", "verbose", "ssh", "simulate"},
      .options =
          {{"Runs (of all five papers, unless some are named)",
            {results_option,
             replace_results_option,
             {"quick", "", "run only 3 repeats, and a few sizes up to 4 MiB"},
             {"repeat", "N", "timed runs of each configuration (default: the paper's)"},
             {"budget", "TIME",
              "for each paper's further runs of undecided claims (default: 2min; quick: 2s; with "
              "--repeat: 0)"},
             {"practrand-keys", "N", "for RNG_test, if it is installed (default: 4; quick: 1)"},
             seed_option}},
           plugin_options(),
           placement_options(),
           {"Simulation and emulation",
            {simulate_option,
             {"link", "SPEED", "for the papers that had a network (default: as the report says)"},
             {"latency", "TIME", "each simulated message's one-way delay (default: 0.2ms)"},
             {"node-speed", "FACTOR",
              "the papers' nodes as a multiple of this host's speed (default: calibrated "
              "for those that had a network, and otherwise 1)"}}}},
      .max_operands = std::numeric_limits<std::size_t>::max(),
      .run = run_reproduce};
}

}  // namespace counterchain
