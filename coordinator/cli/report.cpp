#include "coordinator/cli/command.hpp"
#include "coordinator/cli/experiment_flags.hpp"
#include "coordinator/research/measure/overview.hpp"
#include "coordinator/research/papers/reproduce.hpp"

namespace counterchain {
namespace {

int run_report(const Options& options) {
  if (options.operands().empty()) {
    throw Error(Failure::usage, "report needs a directory of results",
                "such as `counterchain report results`");
  }
  plugins_from(options);
  const std::string& path = options.operands().front();
  const SavedResults saved = read_results(path);
  // A paper may have only claims about security.
  if (saved.runs.empty() &&
      !(saved.summary.value("complete", Json()) == true && saved.summary.contains("papers"))) {
    throw_no_runs(path);
  }
  const report::Directory directory(path);
  if (saved.runs.empty() || !saved.runs.front().paper.empty()) {
    review_saved(saved, directory, options.is_on("verbose"));
  } else {
    report_sweep(saved.outcomes_of(""), saved.summary, directory);
  }
  return 0;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .synopsis = "DIR",
          .summary = "Make a run's report, plots and tables again from its saved rows",
          .examples = {"counterchain report results"},
          .everyday = {"verbose", "plugin"},
          .options = {plugin_options()},
          .max_operands = 1,
          .run = run_report};
}

}  // namespace counterchain
