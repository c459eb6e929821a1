#include "coordinator/experiment/present/method.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"

namespace counterchain {

report::Section method_section(const Json& summary) {
  report::Table table{.title = "Environment", .header = {"name", "value"}, .name = "environment"};
  if (summary.contains("seed")) {
    table.rows.push_back({"seed", summary["seed"].dump()});
  }
  const Json environment = summary.value("environment", Json::object());
  for (const auto& [name, value] : environment.items()) {
    table.rows.push_back({name, value.is_string() ? value.get<std::string>() : value.dump()});
  }
  const char* runs =
      "Each job runs from memory to memory through the real scheduler. After a warm-up the "
      "configurations take turns in rounds, in shuffled order, so that drift in the machine's "
      "speed falls on all alike. Each configuration's output is compared, outside the timing, "
      "with that of a single thread. Over a network, every node gets an equal share of a raw "
      "message, however fast it is. results.csv has every run.";
  const char* times =
      "Times are medians. End to end is the whole job on the coordinator's clock. Compute time is "
      "the CPU time that the busiest node spent in the cipher. Error bars are 95% confidence "
      "intervals of the median; with fewer than six repeats they span all the runs.";
  const char* emulation =
      "An emulated figure is measured on real workers and the real clock. Each worker does the "
      "work, and then waits out the time that a slower machine would have needed: a cost "
      "measured for the scheme, over the node speed. That time is its compute time.";
  const char* simulation =
      "A simulated figure comes from the same scheduler on a virtual clock. A task costs its node "
      "its measured CPU time, or at another node speed what an emulated node would take. "
      "Messages share the coordinator's link, and the coordinator's own CPU time counts. "
      "Encryption of the links, and contention between threads for memory, are not modelled. "
      "docs/simulation.md gives the simulation's errors against a lab of shaped links.";
  return {"Method", {runs, times, emulation, simulation, table}};
}

std::vector<std::string> warnings_about(const std::vector<Outcome>& outcomes) {
  std::vector<std::string> warnings;
  if (const auto count = std::ranges::count(outcomes, true, &Outcome::oversubscribed)) {
    warnings.push_back(fmt::format(
        "{} of the {} configurations had more busy workers than this host has cores, or than its "
        "CPU quota allows, so their end-to-end times understate what that many nodes would give. "
        "They are marked as oversubscribed; --simulate has no such limit.",
        count, outcomes.size()));
  }
  std::size_t runs = 0;
  std::size_t busy = 0;
  for (const Outcome& outcome : outcomes) {
    runs += outcome.samples.size();
    busy += std::ranges::count(outcome.samples, true, &Sample::busy);
  }
  if (busy != 0) {
    warnings.push_back(fmt::format(
        "The host was busy with other work during {} of the {} runs, even when they were tried "
        "again. They are marked as busy, and no claim is decided by them.",
        busy, runs));
  }
  return warnings;
}

std::string_view note_if_unfinished(const Json& summary) {
  return is_unfinished(summary) ? " The run was not finished." : "";
}

void publish(const report::Page& page, const report::Directory& directory) {
  directory.write(page);
  log::info(fmt::format("the report is {}", (directory.path() / "report.html").string()));
}

}  // namespace counterchain
