#include "coordinator/experiment/present/sweep_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/experiment/present/overview.hpp"
#include "coordinator/experiment/present/timeline_plot.hpp"

namespace counterchain {

void report_sweep(const std::vector<Outcome>& outcomes, const Json& summary,
                  const report::Directory& directory) {
  const Overview overview(outcomes);
  const report::Table times = overview.times("times");
  const report::Table breakdown = overview.breakdown("breakdown");
  report::Page page{
      .title = "Counterchain sweep",
      .summary = fmt::format("{}.{}", overview.caption(), note_if_unfinished(summary)),
      .sections = {
          {"Plots", overview.plots()}, {"Tables", {times, breakdown}}, method_section(summary)}};
  const auto traced =
      std::ranges::find_if(outcomes, [](const Outcome& each) { return each.traced.has_value(); });
  page.sections.front().blocks.push_back(
      timeline_of(traced == outcomes.end() ? nullptr : &*traced, "timeline"));
  for (const std::string& warning : warnings_about(outcomes)) {
    page.findings.push_back({"warning", warning});
    log::warning(warning);
  }
  std::ranges::move(overview.findings(), std::back_inserter(page.findings));
  print(fmt::format("{}\n{}", report::as_text(times), report::as_text(breakdown)));
  publish(page, directory);
}

}  // namespace counterchain
