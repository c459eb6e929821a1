#include "coordinator/experiment/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "coordinator/experiment/plotting.hpp"

namespace counterchain {
namespace {

using report::number;

// All that tells configurations apart, but for their sizes and nodes.
std::array<std::string, 6> traits_of(const Outcome& outcome) {
  const Configuration& of = outcome.configuration;
  return {fmt::format("{} {}{}", of.cipher, of.mode,
                      of.block_keys == no_block_keys ? "" : " " + of.block_keys),
          of.processes == 0 ? "" : fmt::format("{} chains", of.processes),
          fmt::format("{}{}", of.sealed ? "sealed " : "", name_of(of.direction)),
          of.kernel + " kernel",
          timing_of(outcome),
          of.full_copy ? "full copy" : ""};
}

std::string milliseconds(double seconds) { return number(1e3 * seconds); }

std::string interval(const Estimate& time) {
  return fmt::format("{}-{}", milliseconds(time.low), milliseconds(time.high));
}

std::string times_text(double factor) { return figure_named("speed-up").text(factor); }

struct Phase {
  std::string_view name;
  double seconds;
};

std::array<Phase, 4> phases_of(const Outcome& outcome) {
  return {{{"cutting", outcome.cut},
           {"sending and waiting", outcome.send},
           {"computing", outcome.compute.value},
           {"joining", outcome.join}}};
}

}  // namespace

Overview::Overview(const std::vector<Outcome>& outcomes) : outcomes_(outcomes) {
  auto common = traits_of(outcomes.front());
  for (const Outcome& outcome : outcomes) {
    std::ranges::transform(common, traits_of(outcome), common.begin(),
                           [](const auto& a, const auto& b) { return a == b ? a : ""; });
  }
  // The scheme always names a family.
  common.front().clear();
  std::ranges::remove_copy(common, std::back_inserter(shared_), "");
  for (const Outcome& outcome : outcomes) {
    std::vector<std::string> own;
    std::ranges::copy_if(traits_of(outcome), std::back_inserter(own),
                         [&](const auto& trait) { return std::ranges::count(common, trait) == 0; });
    const std::string name = fmt::format("{}", fmt::join(own, ", "));
    const auto found = std::ranges::find(families_, name, &Family::name);
    (found == families_.end() ? families_.emplace_back(Family{name, {}}) : *found)
        .members.push_back(&outcome);
  }
  for (Family& family : families_) {
    std::ranges::sort(family.members, {}, [](const Outcome* outcome) {
      return std::pair(outcome->configuration.bytes, outcome->configuration.nodes);
    });
  }
}

std::vector<const Outcome*> Overview::Family::at_largest_size() const {
  std::vector<const Outcome*> found = members;
  std::erase_if(found, [&](const Outcome* outcome) {
    return outcome->configuration.bytes != members.back()->configuration.bytes;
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

std::string Overview::caption() const {
  const std::size_t repeats = outcomes_.front().repeats;
  return fmt::format("{}{}{}",
                     repeats == 1 ? "One run" : fmt::format("Medians of {} runs", repeats),
                     shared_.empty() ? "" : ": ", fmt::join(shared_, ", "));
}

report::Table Overview::table(std::string title, const report::Row& header,
                              const std::function<report::Row(const Outcome&)>& cells) const {
  report::Table table{std::move(title), {"scheme", "size", "nodes"}};
  std::ranges::copy(header, std::back_inserter(table.header));
  const bool flagged = std::ranges::any_of(outcomes_, &Outcome::oversubscribed);
  if (flagged) {
    table.header.emplace_back("note");
  }
  for (const Family& family : families_) {
    for (const Outcome* outcome : family.members) {
      report::Row row{family.name, size_name(outcome->configuration.bytes),
                      std::to_string(outcome->configuration.nodes)};
      std::ranges::copy(cells(*outcome), std::back_inserter(row));
      if (flagged) {
        row.emplace_back(outcome->oversubscribed ? "oversubscribed" : "");
      }
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

report::Table Overview::times() const {
  const double confidence = confidence_with(outcomes_.front().repeats);
  report::Table times = table(
      fmt::format("End to end. {}. Gains are over the fewest nodes, with the same kernel.",
                  caption()),
      {"time (ms)", fmt::format("{:.0f}% interval", 100 * std::min(0.95, confidence)), "MB/s",
       "speed-up", "efficiency", "reduction"},
      [&](const Outcome& outcome) -> report::Row {
        const Gains gains(outcomes_, outcome);
        return {milliseconds(outcome.wall.value),
                interval(outcome.wall),
                number(static_cast<double>(outcome.configuration.bytes) / outcome.wall.value / 1e6),
                times_text(gains.speedup.value),
                fmt::format("{:.0f}%", 100 * gains.efficiency),
                figure_named("reduction").text(100 * gains.reduction)};
      });
  // One run has no interval.
  if (outcomes_.front().repeats == 1) {
    constexpr std::ptrdiff_t interval_column = 4;
    times.header.erase(times.header.begin() + interval_column);
    for (report::Row& row : times.rows) {
      row.erase(row.begin() + interval_column);
    }
  }
  return times;
}

report::Table Overview::breakdown() const {
  return table(fmt::format("Where the time went (ms), and the gains in compute time from nodes and "
                           "from vector lanes. {}.",
                           caption()),
               {"cut", "send", "compute", "join", "all CPU", "from nodes", "from lanes"},
               [&](const Outcome& outcome) {
                 const Gains gains(outcomes_, outcome);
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

void Overview::add_plots(std::span<const Family> families, const std::string& suffix,
                         std::vector<report::Block>& to) const {
  const Configuration& last = families.front().members.back()->configuration;
  std::vector<const Outcome*> shown;
  for (const Family& family : families) {
    std::ranges::copy(family.members, std::back_inserter(shown));
  }
  const auto start = [&](std::string_view name, std::string subject, std::string y) {
    report::Plot plot{.name = fmt::format("{}{}", name, suffix),
                      .title = std::move(subject),
                      .x = {"nodes"},
                      .y = {std::move(y)},
                      .notes = {fmt::format("{}", fmt::join(shared_, ", "))}};
    note_oversubscription(plot, shown);
    return plot;
  };
  const std::string size = size_name(last.bytes);
  std::array by_nodes{start("end-to-end", "End to end, " + size, "time (ms)"),
                      start("compute", "Busiest node, " + size, "compute time (ms)"),
                      start("speed-up", "Speed-up, " + size, "end-to-end speed-up (×)"),
                      start("compute-speed-up", "Speed-up, " + size, "compute speed-up (×)")};
  report::Plot by_size =
      start("throughput", nodes_name(last.nodes), "end-to-end throughput (MB/s)");
  by_size.x.label = "message size";
  report::Plot bars = start("breakdown", size + " on " + nodes_name(last.nodes), "time (ms)");
  bars.kind = report::Plot::Kind::bars;
  bars.x = {.label = "where the time went", .least = -0.5, .most = 3.5};

  const Figure& ms = figure_named("ms");
  for (const Family& family : families) {
    // One that lacks this size or these nodes would pass for something that it is not.
    const Configuration& own = family.members.back()->configuration;
    const std::string name =
        family.name + (own.bytes == last.bytes ? "" : ", " + size_name(own.bytes));
    for (report::Plot& plot : by_nodes) {
      plot.series.push_back({name});
    }
    for (const Outcome* outcome : family.at_largest_size()) {
      const Gains gains(outcomes_, *outcome);
      const std::array values{ms.of(outcome->wall, {}, 0), ms.of(outcome->compute, {}, 0),
                              gains.speedup, gains.compute_speedup};
      for (std::size_t i = 0; i < values.size(); ++i) {
        by_nodes.at(i).series.back().points.push_back(
            point_at(outcome->configuration.nodes, values.at(i)));
      }
    }
    by_size.series.push_back({family.name});
    for (const Outcome* outcome : family.on_most_nodes()) {
      const std::uint64_t bytes = outcome->configuration.bytes;
      by_size.series.back().points.push_back(
          point_at(static_cast<double>(bytes), figure_named("MB/s").of(outcome->wall, {}, bytes)));
    }
    std::vector<report::Point>& heights = bars.series.emplace_back(report::Series{name}).points;
    bars.x.ticks.clear();
    for (const Phase& phase : phases_of(*family.members.back())) {
      const auto x = static_cast<double>(heights.size());
      heights.push_back({x, 1e3 * phase.seconds});
      bars.x.ticks.push_back({x, std::string(phase.name)});
    }
  }
  // With one count of nodes, every speed-up is 1.
  const bool scales = by_nodes.front().series.front().points.size() > 1;
  for (report::Plot& plot : std::span(by_nodes).first(scales ? 4 : 2)) {
    fit_axes(plot, whole_number);
    to.emplace_back(plot);
  }
  fit_axes(by_size, [](double bytes) { return size_name(static_cast<std::uint64_t>(bytes)); });
  if (by_size.series.front().points.size() > 1) {
    to.emplace_back(by_size);
  }
  to.emplace_back(bars);
}

std::vector<report::Block> Overview::plots() const {
  constexpr std::size_t most_lines = 8;
  std::vector<report::Block> blocks;
  for (std::size_t first = 0; first < families_.size(); first += most_lines) {
    add_plots(std::span(families_).subspan(first, std::min(most_lines, families_.size() - first)),
              first == 0 ? "" : fmt::format("-{}", first / most_lines + 1), blocks);
  }
  return blocks;
}

std::vector<report::Finding> Overview::findings() const {
  std::vector<report::Finding> findings;
  for (const Family& family : families_) {
    const std::vector<const Outcome*> outcomes = family.at_largest_size();
    const Outcome& fewest = *outcomes.front();
    const Outcome& most = *outcomes.back();
    const Gains gains(outcomes_, most);
    const Configuration& configuration = most.configuration;
    const Phase longest = std::ranges::max(phases_of(most), {}, &Phase::seconds);
    std::string text =
        fmt::format("{}: {} takes {} ms on {}, and the largest part of that, {:.0f}%, is {}.",
                    family.name, size_name(configuration.bytes), milliseconds(most.wall.value),
                    nodes_name(configuration.nodes),
                    std::min(100.0, 100 * longest.seconds / most.wall.value), longest.name);
    if (&fewest != &most) {
      text += fmt::format(" The speed-up over {} is {} in compute time and {} end to end.",
                          nodes_name(fewest.configuration.nodes),
                          times_text(gains.compute_speedup.value), times_text(gains.speedup.value));
    }
    if (const std::optional<double> lanes = Gains(outcomes_, fewest).lanes) {
      text += fmt::format(" On {}, this kernel computes {} as fast as the scalar one.",
                          nodes_name(fewest.configuration.nodes), times_text(*lanes));
    }
    const bool alone_is_faster = std::ranges::all_of(
        outcomes, [&](const Outcome* outcome) { return outcome->send > fewest.compute.value; });
    if (fewest.configuration.nodes == 1 && alone_is_faster) {
      text += fmt::format(" One host would be faster: it does all the computing in {} ms.",
                          milliseconds(fewest.compute.value));
    }
    findings.push_back({std::string(timing_name(configuration.simulated())), text});
  }
  return findings;
}

}  // namespace counterchain
