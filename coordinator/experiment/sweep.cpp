#include "coordinator/experiment/sweep.hpp"

#include <fmt/core.h>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/experiment/present/overview.hpp"
#include "coordinator/experiment/present/timeline_plot.hpp"

namespace counterchain {

void sweep(Series series, Bytes plaintext, std::uint64_t seed, Testbed& testbed,
           const report::Directory& directory) {
  Record record(directory, testbed, seed);
  Workload workload(std::move(plaintext), seed);
  series.shown = {best_for_a_timeline(series.configurations)};
  const std::vector<Outcome> outcomes = time_series(series, workload, testbed, record);
  record.finish();
  if (series.trace != nullptr) {
    series.trace->close().commit();
  }

  const Overview overview(outcomes);
  const report::Table times = overview.times();
  const report::Table breakdown = overview.breakdown();
  report::Page page{
      .title = "Counterchain sweep",
      .summary = overview.caption() + ".",
      .findings = overview.findings(),
      .sections = {
          {"Plots", overview.plots()},
          {"Timeline", {timeline_plot(*find_outcome(outcomes, series.shown.front()), "timeline")}},
          {"Tables", {times, breakdown}},
          record.method()}};
  const std::string warning = oversubscription_warning(outcomes);
  if (!warning.empty()) {
    page.findings.insert(page.findings.begin(), {"warning", warning});
    log::warning(warning);
  }
  directory.write(page);
  print(fmt::format("{}\n{}", report::as_text(times), report::as_text(breakdown)));
  log::info(fmt::format("the report is {}", (directory.path() / "report.html").string()));
}

}  // namespace counterchain
