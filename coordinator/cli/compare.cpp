#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/experiment/present/comparison_report.hpp"

namespace counterchain {
namespace {

SavedResults runs_in(const std::string& directory) {
  SavedResults saved = read_results(directory);
  if (saved.runs.empty()) {
    throw_no_runs(directory);
  }
  return saved;
}

int run_compare(const Options& options) {
  if (options.operands().size() != 2) {
    throw Error(Failure::usage, "compare needs two directories of results",
                "such as `counterchain compare before after`");
  }
  const SavedResults first = runs_in(options.operands()[0]);
  const SavedResults second = runs_in(options.operands()[1]);
  print(options.is_on("json") ? json_text(comparison_json(first, second))
                              : comparison_text(first, second));
  return 0;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .synopsis = "DIR DIR [--json]",
          .summary = "Say which times differ between two runs",
          .examples = {"counterchain compare before after"},
          .options = {{"Output", {json_option}}},
          .max_operands = 2,
          .run = run_compare};
}

}  // namespace counterchain
