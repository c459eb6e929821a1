#include "coordinator/cli/command.hpp"
#include "coordinator/experiment/redraw.hpp"

namespace counterchain {
namespace {

int run_report(const Options& options) {
  if (options.operands().empty()) {
    throw Error(Failure::usage, "report needs a directory of results",
                "such as `counterchain report results`");
  }
  redraw(options.operands().front());
  return 0;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .synopsis = "DIR",
          .summary = "Make a run's report, plots and tables again from its saved rows",
          .examples = {"counterchain report results"},
          .options = {},
          .max_operands = 1,
          .run = run_report};
}

}  // namespace counterchain
