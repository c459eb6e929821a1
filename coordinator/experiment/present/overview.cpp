#include "coordinator/experiment/present/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "coordinator/experiment/present/plotting.hpp"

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

std::string interval(const Estimate& time) {
  return fmt::format("{}-{}", milliseconds(time.low), milliseconds(time.high));
}

std::string_view flaw_of(const Outcome& outcome) {
  if (outcome.oversubscribed) {
    return "oversubscribed";
  }
  return outcome.busy ? "busy" : "";
}

std::string times_text(double factor) { return figure_named("speed-up").text(factor); }

}  // namespace

Overview::Overview(const std::vector<Outcome>& outcomes) : outcomes_(outcomes), index_(outcomes) {
  auto common = traits_of(outcomes.front(), timing_of(outcomes.front()));
  for (const Outcome& outcome : outcomes) {
    std::ranges::transform(common, traits_of(outcome, timing_of(outcome)), common.begin(),
                           [](const auto& a, const auto& b) { return a == b ? a : ""; });
    least_runs_ = std::min(least_runs_, outcome.samples.size());
    most_runs_ = std::max(most_runs_, outcome.samples.size());
  }
  // The scheme always names a family.
  common.front().clear();
  std::ranges::remove_copy(common, std::back_inserter(shared_), "");
  std::map<std::string, std::size_t> places;
  for (const Outcome& outcome : outcomes) {
    const std::string name = name_for(outcome, timing_of(outcome));
    const auto [place, is_new] = places.emplace(name, families_.size());
    (is_new ? families_.emplace_back(Family{name, {}}) : families_[place->second])
        .members.push_back(&outcome);
  }
  for (Family& family : families_) {
    std::ranges::sort(family.members, {}, [](const Outcome* outcome) {
      return std::pair(outcome->configuration.size(), outcome->configuration.nodes);
    });
  }
}

std::string Overview::name_for(const Outcome& outcome, const std::string& timing) const {
  std::vector<std::string> own;
  std::ranges::copy_if(traits_of(outcome, timing), std::back_inserter(own), [&](const auto& trait) {
    return !trait.empty() && std::ranges::count(shared_, trait) == 0;
  });
  return fmt::format("{}", fmt::join(own, ", "));
}

std::vector<const Outcome*> Overview::Family::at_largest_size() const {
  std::vector<const Outcome*> found = members;
  std::erase_if(found, [&](const Outcome* outcome) {
    return outcome->configuration.size() != members.back()->configuration.size();
  });
  return found;
}

std::vector<const Outcome*> Overview::Family::on_most_nodes() const {
  std::vector<const Outcome*> found = members;
  std::erase_if(found, [&](const Outcome* outcome) {
    return outcome->configuration.nodes != members.back()->configuration.nodes;
  });
  return found;
}

std::string Overview::shared_traits() const { return fmt::format("{}", fmt::join(shared_, ", ")); }

std::string Overview::caption() const {
  const std::string runs = least_runs_ == most_runs_
                               ? std::to_string(most_runs_)
                               : fmt::format("{} to {}", least_runs_, most_runs_);
  return fmt::format("{}{}{}",
                     most_runs_ == 1 ? "One run" : fmt::format("Medians of {} runs", runs),
                     shared_.empty() ? "" : ": ", shared_traits());
}

report::Table Overview::table(std::string name, std::string title, const report::Row& header,
                              const std::function<report::Row(const Outcome&)>& cells) const {
  report::Table table{std::move(title), {"scheme", "size", "nodes"}, {}, std::move(name)};
  std::ranges::copy(header, std::back_inserter(table.header));
  const bool flagged =
      std::ranges::any_of(outcomes_, [](const Outcome& each) { return !flaw_of(each).empty(); });
  if (flagged) {
    table.header.emplace_back("note");
  }
  for (const Family& family : families_) {
    for (const Outcome* outcome : family.members) {
      report::Row row{family.name, size_name(outcome->configuration.size()),
                      std::to_string(outcome->configuration.nodes)};
      std::ranges::copy(cells(*outcome), std::back_inserter(row));
      if (flagged) {
        row.emplace_back(flaw_of(*outcome));
      }
      table.rows.push_back(std::move(row));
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
      [&](const Outcome& outcome) -> report::Row {
        const Gains gains(index_, outcome);
        return {milliseconds(outcome.wall.value),
                interval(outcome.wall),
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
               [&](const Outcome& outcome) {
                 const Gains gains(index_, outcome);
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
  for (const Family& family : families_) {
    const std::vector<const Outcome*> outcomes = family.at_largest_size();
    const Outcome& fewest = *outcomes.front();
    const Outcome& most = *outcomes.back();
    const Gains gains(index_, most);
    const Configuration& configuration = most.configuration;
    const Phase longest = std::ranges::max(phases_of(most), {}, &Phase::seconds);
    std::string text =
        fmt::format("{}: {} takes {} ms on {}, and the largest part of that, {:.0f}%, is {}.",
                    family.name, size_name(configuration.bytes), milliseconds(most.wall.value),
                    nodes_name(configuration.nodes),
                    std::min(100.0, 100 * longest.seconds / most.wall.value), longest.name);
    if (&fewest != &most) {
      text += fmt::format(" The {}speed-up over {} is {} in compute time and {} end to end.",
                          configuration.weak_scaling ? "scaled " : "",
                          nodes_name(fewest.configuration.nodes),
                          times_text(gains.compute_speedup.value), times_text(gains.speedup.value));
    }
    if (const std::optional<double> lanes = Gains(index_, fewest).lanes) {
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

}  // namespace counterchain
