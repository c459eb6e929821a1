#include "coordinator/research/measure/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/research/measure/costs.hpp"
#include "coordinator/research/measure/plotting.hpp"

namespace counterchain {
namespace {

using report::number;

// All that tells configurations apart, but for their sizes and nodes.
std::array<std::string, 7> traits_of(const Outcome& outcome, const std::string& timing) {
  const Configuration& of = outcome.configuration;
  return {scheme_name(of),
          of.processes == 0 ? "" : fmt::format("{} chains", of.processes),
          fmt::format("{}{}", of.sealed ? "sealed " : "", name_of(of.direction)),
          of.kernel + " kernel",
          timing,
          of.full_copy ? "full copy" : "",
          of.weak_scaling ? "sizes for each node" : ""};
}

std::string milliseconds(double seconds) { return number(1e3 * seconds); }

std::string_view flaw_of(const Outcome& outcome) {
  if (outcome.oversubscribed) {
    return "oversubscribed";
  }
  return outcome.busy ? "busy" : "";
}

std::string times_text(double factor) { return figure_named("speed-up").text(factor); }

}  // namespace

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
      "docs/research.md gives the simulation's errors against a lab of shaped links.";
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

void publish(const report::Page& page, const report::Directory& directory) {
  directory.write(page);
  log::info(fmt::format("the report is {}", (directory.path() / "report.html").string()));
}

Overview::Overview(const std::vector<Outcome>& outcomes) : gains_(gains_of(outcomes)) {
  auto common = traits_of(outcomes.front(), timing_of(outcomes.front()));
  Outcomes all;
  for (const Outcome& outcome : outcomes) {
    std::ranges::transform(common, traits_of(outcome, timing_of(outcome)), common.begin(),
                           [](const auto& a, const auto& b) { return a == b ? a : ""; });
    least_runs_ = std::min(least_runs_, outcome.samples.size());
    most_runs_ = std::max(most_runs_, outcome.samples.size());
    has_flaws_ |= !flaw_of(outcome).empty();
    all.push_back(&outcome);
  }
  // The scheme always names a family.
  common.front().clear();
  std::ranges::remove_copy(common, std::back_inserter(shared_), "");
  families_ = grouped_by(all, [&](const Outcome& outcome) { return name_for(outcome); });
  for (Outcomes& family : families_) {
    std::ranges::sort(family, {}, [](const Outcome* outcome) {
      return std::pair(outcome->configuration.size(), outcome->configuration.nodes);
    });
  }
}

std::string Overview::name_for(const Outcome& outcome,
                               std::string (*timing)(const Outcome&)) const {
  const auto traits = traits_of(outcome, timing(outcome));
  std::vector<std::string_view> own(traits.begin(), traits.end());
  std::erase_if(own, [&](std::string_view each) { return std::ranges::count(shared_, each) != 0; });
  return joined_by(", ", own);
}

Outcomes Overview::at_largest_size(Outcomes family) {
  const std::uint64_t largest = family.back()->configuration.size();
  std::erase_if(family, [&](const Outcome* each) { return each->configuration.size() != largest; });
  return family;
}

std::string Overview::shared_traits() const { return fmt::format("{}", fmt::join(shared_, ", ")); }

std::string Overview::caption() const {
  const std::string runs = least_runs_ == most_runs_
                               ? std::to_string(most_runs_)
                               : fmt::format("{} to {}", least_runs_, most_runs_);
  return joined_by(": ", {most_runs_ == 1 ? "One run" : fmt::format("Medians of {} runs", runs),
                          shared_traits()});
}

report::Table Overview::table(
    std::string name, std::string title, const report::Row& header,
    const std::function<report::Row(const Outcome&, const Gains&)>& cells) const {
  const auto line = [&](report::Row row, const report::Row& figures, std::string_view note) {
    row.insert(row.end(), figures.begin(), figures.end());
    if (has_flaws_) {
      row.emplace_back(note);
    }
    return row;
  };
  report::Table table{
      std::move(title), line({"scheme", "size", "nodes"}, header, "note"), {}, std::move(name)};
  for (const Outcomes& family : families_) {
    for (const Outcome* outcome : family) {
      const Configuration& of = outcome->configuration;
      table.rows.push_back(
          line({name_for(*outcome), size_name(of.size()), std::to_string(of.nodes)},
               cells(*outcome, gains_.at(outcome)), flaw_of(*outcome)));
    }
  }
  return table;
}

report::Table Overview::times(std::string name) const {
  const double confidence = confidence_with(least_runs_);
  report::Table times = table(
      std::move(name),
      fmt::format("End to end. {}. Gains are over the fewest nodes, with the same kernel.",
                  caption()),
      {"time (ms)", fmt::format("{:.0f}% interval", 100 * std::min(0.95, confidence)), "MB/s",
       "speed-up", "efficiency", "reduction", "Karp-Flatt"},
      [](const Outcome& outcome, const Gains& gains) -> report::Row {
        return {milliseconds(outcome.wall.value),
                milliseconds(outcome.wall.low) + "-" + milliseconds(outcome.wall.high),
                number(static_cast<double>(outcome.configuration.bytes) / outcome.wall.value / 1e6),
                times_text(gains.speedup.value),
                fmt::format("{:.0f}%", 100 * gains.efficiency),
                figure_named("reduction").text(100 * gains.reduction),
                gains.serial_fraction ? fmt::format("{:.3f}", *gains.serial_fraction) : "-"};
      });
  // One run has no interval.
  if (least_runs_ == 1) {
    constexpr std::ptrdiff_t interval_column = 4;
    times.header.erase(times.header.begin() + interval_column);
    for (report::Row& row : times.rows) {
      row.erase(row.begin() + interval_column);
    }
  }
  return times;
}

report::Table Overview::breakdown(std::string name) const {
  return table(std::move(name),
               fmt::format("Where the time went (ms), and the gains in compute time from nodes and "
                           "from vector lanes. {}.",
                           caption()),
               {"cut", "send", "compute", "join", "all CPU", "from nodes", "from lanes"},
               [](const Outcome& outcome, const Gains& gains) {
                 report::Row row;
                 for (const Phase& phase : phases_of(outcome)) {
                   row.push_back(fmt::format("{:.3f}", 1e3 * phase.seconds));
                 }
                 row.insert(row.end(), {fmt::format("{:.3f}", 1e3 * outcome.cpu),
                                        times_text(gains.compute_speedup.value),
                                        gains.lanes ? times_text(*gains.lanes) : "-"});
                 return row;
               });
}

std::vector<report::Finding> Overview::findings() const {
  std::vector<report::Finding> findings;
  for (const Outcomes& family : families_) {
    const Outcomes outcomes = at_largest_size(family);
    const Outcome& fewest = *outcomes.front();
    const Outcome& most = *outcomes.back();
    const Gains& gains = gains_.at(&most);
    const Configuration& configuration = most.configuration;
    const Phase longest = std::ranges::max(phases_of(most), {}, &Phase::seconds);
    std::string text =
        fmt::format("{}: {} takes {} ms on {}, and the largest part of that, {:.0f}%, is {}.",
                    name_for(most), size_name(configuration.bytes), milliseconds(most.wall.value),
                    nodes_name(configuration.nodes),
                    std::min(100.0, 100 * longest.seconds / most.wall.value), longest.name);
    if (&fewest != &most) {
      text += fmt::format(" The {}speed-up over {} is {} in compute time and {} end to end.",
                          configuration.weak_scaling ? "scaled " : "",
                          nodes_name(fewest.configuration.nodes),
                          times_text(gains.compute_speedup.value), times_text(gains.speedup.value));
    }
    if (const std::optional<double> lanes = gains_.at(&fewest).lanes) {
      text += fmt::format(" On {}, this kernel computes {} as fast as the scalar one.",
                          nodes_name(fewest.configuration.nodes), times_text(*lanes));
    }
    const bool alone_is_faster = std::ranges::all_of(
        outcomes, [&](const Outcome* outcome) { return outcome->send > fewest.compute.value; });
    if (fewest.configuration.nodes == 1 && alone_is_faster && !configuration.weak_scaling) {
      text += fmt::format(" One host would be faster: it does all the computing in {} ms.",
                          milliseconds(fewest.compute.value));
    }
    findings.push_back({std::string(kind_of(most)), text});
  }
  return findings;
}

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
  page.sections.front().blocks.push_back(timeline_of(outcomes, "timeline"));
  for (const std::string& warning : warnings_about(outcomes)) {
    page.findings.push_back({"warning", warning});
    log::warning(warning);
  }
  std::ranges::move(overview.findings(), std::back_inserter(page.findings));
  print(fmt::format("{}\n{}", report::as_text(times), report::as_text(breakdown)));
  if (const std::optional<report::Table> costs = costs_table(summary)) {
    page.sections[1].blocks.emplace_back(*costs);
    print("\n" + report::as_text(*costs));
  }
  publish(page, directory);
}

}  // namespace counterchain
