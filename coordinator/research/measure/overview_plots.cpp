#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "coordinator/research/measure/overview.hpp"
#include "coordinator/research/measure/plotting.hpp"

namespace counterchain {
namespace {

constexpr std::size_t most_lines = 8;

// Calls `draw` with as many of the lines as one plot holds, and a suffix for its file's name.
template <typename Draw>
void in_batches(std::span<const Outcomes> lines, const Draw& draw) {
  for (std::size_t first = 0; first < lines.size(); first += most_lines) {
    draw(lines.subspan(first, std::min(most_lines, lines.size() - first)),
         first == 0 ? "" : fmt::format("-{}", first / most_lines + 1));
  }
}

Outcomes all_in(std::span<const Outcomes> groups) {
  const auto all = std::views::join(groups);
  return {all.begin(), all.end()};
}

// For a title.
std::string ciphers_of(const Outcomes& outcomes) {
  std::set<std::string> names;
  for (const Outcome* outcome : outcomes) {
    const std::string& name = outcome->configuration.cipher;
    // The legend tells variants apart.
    const bool shared = std::ranges::all_of(
        outcomes, [&](const Outcome* other) { return other->configuration.cipher == name; });
    names.insert(shared ? name : name.substr(0, name.find(':')));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

void Overview::add_plots(std::span<const Outcomes> families, const std::string& suffix,
                         std::vector<report::Block>& to) const {
  const Configuration& last = families.front().back()->configuration;
  const Outcomes shown = all_in(families);
  const auto start = [&](std::string_view name, std::string_view subject, std::string y) {
    report::Plot plot{.name = fmt::format("{}{}", name, suffix),
                      .title = fmt::format("{}: {}", ciphers_of(shown), subject),
                      .x = {"nodes"},
                      .y = {std::move(y)},
                      .notes = {shared_traits()}};
    note_spoiled_runs(plot, shown);
    return plot;
  };
  const std::string size = size_name(last.size());
  std::array by_nodes{start("end-to-end", "end to end, " + size, "time (ms)"),
                      start("compute", "busiest node, " + size, "compute time (ms)"),
                      start("speed-up", "speed-up, " + size, "end-to-end speed-up (×)"),
                      start("compute-speed-up", "speed-up, " + size, "compute speed-up (×)")};
  report::Plot by_size =
      start("throughput", nodes_name(last.nodes), "end-to-end throughput (MB/s)");
  by_size.x.label = "message size";
  report::Plot bars = start("breakdown", size + " on " + nodes_name(last.nodes), "time (ms)");
  bars.kind = report::Plot::Kind::bars;
  bars.x = {.label = "where the time went", .least = -0.5, .most = 3.5};

  const Figure& ms = figure_named("ms");
  for (const Outcomes& family : families) {
    // One that lacks this size or these nodes would pass for something that it is not.
    const Configuration& own = family.back()->configuration;
    const std::string name =
        name_for(*family.back()) + (own.size() == last.size() ? "" : ", " + size_name(own.size()));
    for (report::Plot& plot : by_nodes) {
      plot.series.push_back({name});
    }
    for (const Outcome* outcome : at_largest_size(family)) {
      const Gains& gains = gains_.at(outcome);
      const std::array values{ms.of(outcome->wall, {}, 0), ms.of(outcome->compute, {}, 0),
                              gains.speedup, gains.compute_speedup};
      for (std::size_t i = 0; i < values.size(); ++i) {
        by_nodes.at(i).series.back().points.push_back(
            point_at(outcome->configuration.nodes, values.at(i)));
      }
    }
    by_size.series.push_back({name_for(*family.back())});
    for (const Outcome* outcome : family) {
      if (const Configuration& of = outcome->configuration; of.nodes == own.nodes) {
        by_size.series.back().points.push_back(point_at(
            static_cast<double>(of.size()), figure_named("MB/s").of(outcome->wall, {}, of.bytes)));
      }
    }
    std::vector<report::Point>& heights = bars.series.emplace_back(report::Series{name}).points;
    bars.x.ticks.clear();
    for (const Phase& phase : phases_of(*family.back())) {
      const auto x = static_cast<double>(heights.size());
      heights.push_back({x, 1e3 * phase.seconds});
      bars.x.ticks.push_back({x, std::string(phase.name)});
    }
  }
  for (report::Plot& plot : std::span(by_nodes).last(2)) {
    add_ideal_speedup(plot, at_largest_size(families.front()).front()->configuration.nodes);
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

report::Plot Overview::node_speed_plot(std::span<const Outcomes> lines,
                                       const std::string& suffix) const {
  const Outcomes shown = all_in(lines);
  const Configuration& lead = shown.front()->configuration;
  report::Plot plot{
      .name = "node-speed" + suffix,
      .title = fmt::format("{}: {} on {}, against the fewest nodes", ciphers_of(shown),
                           size_name(lead.size()), nodes_name(lead.nodes)),
      .x = {"node speed, as a multiple of this host's"},
      .y = {"time saved, end to end (%)"},
      .notes = {shared_traits()}};
  const auto saved = [](double factor) { return 100 * (1 - 1 / factor); };
  for (const Outcomes& line : lines) {
    report::Series series{name_for(slowest_of(line), link_of)};
    for (const Outcome* outcome : line) {
      const Estimate& speedup = gains_.at(outcome).speedup;
      series.points.push_back(
          {outcome->node_speed, saved(speedup.value), saved(speedup.low), saved(speedup.high)});
    }
    std::ranges::sort(series.points, {}, &report::Point::x);
    plot.series.push_back(series);
  }
  note_spoiled_runs(plot, shown);
  fit_axes(plot, [](double speed) { return fmt::format("{:g}", speed); }, true);
  return plot;
}

std::vector<report::Block> Overview::plots() const {
  std::vector<report::Block> blocks;
  in_batches(families_, [&](auto batch, const auto& suffix) { add_plots(batch, suffix, blocks); });
  Outcomes scaled;
  for (const Outcomes& family : families_) {
    if (gains_.at(family.back()).baseline != family.back()) {
      scaled.push_back(family.back());
    }
  }
  std::vector<Outcomes> lines = grouped_by(scaled, [](const Outcome& outcome) {
    Configuration at_any_speed = outcome.configuration;
    at_any_speed.node_speed = 1;
    return at_any_speed;
  });
  std::erase_if(lines, [](const Outcomes& line) { return line.size() < 2; });
  in_batches(lines, [&](auto batch, const auto& suffix) {
    blocks.emplace_back(node_speed_plot(batch, suffix));
  });
  return blocks;
}

}  // namespace counterchain
