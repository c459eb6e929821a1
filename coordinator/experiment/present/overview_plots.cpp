#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "coordinator/experiment/present/overview.hpp"
#include "coordinator/experiment/present/plotting.hpp"

namespace counterchain {
namespace {

constexpr std::size_t most_lines = 8;

std::string suffix_from(std::size_t first_line) {
  return first_line == 0 ? "" : fmt::format("-{}", first_line / most_lines + 1);
}

// For a title.
std::string ciphers_of(const std::vector<const Outcome*>& outcomes) {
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

void Overview::add_plots(std::span<const Family> families, const std::string& suffix,
                         std::vector<report::Block>& to) const {
  const Configuration& last = families.front().members.back()->configuration;
  std::vector<const Outcome*> shown;
  for (const Family& family : families) {
    std::ranges::copy(family.members, std::back_inserter(shown));
  }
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
  for (const Family& family : families) {
    // One that lacks this size or these nodes would pass for something that it is not.
    const Configuration& own = family.members.back()->configuration;
    const std::string name =
        family.name + (own.size() == last.size() ? "" : ", " + size_name(own.size()));
    for (report::Plot& plot : by_nodes) {
      plot.series.push_back({name});
    }
    for (const Outcome* outcome : family.at_largest_size()) {
      const Gains gains(index_, *outcome);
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
          point_at(static_cast<double>(outcome->configuration.size()),
                   figure_named("MB/s").of(outcome->wall, {}, bytes)));
    }
    std::vector<report::Point>& heights = bars.series.emplace_back(report::Series{name}).points;
    bars.x.ticks.clear();
    for (const Phase& phase : phases_of(*family.members.back())) {
      const auto x = static_cast<double>(heights.size());
      heights.push_back({x, 1e3 * phase.seconds});
      bars.x.ticks.push_back({x, std::string(phase.name)});
    }
  }
  for (report::Plot& plot : std::span(by_nodes).last(2)) {
    add_ideal_speedup(plot, families.front().at_largest_size().front()->configuration.nodes);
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

void Overview::add_node_speed_plots(std::vector<report::Block>& to) const {
  struct Line {
    // Of all its points, but for the node speed.
    Configuration configuration;
    report::Series series;
    std::vector<const Outcome*> outcomes{};
  };
  std::vector<Line> lines;
  std::map<Configuration, std::size_t> places;
  for (const Family& family : families_) {
    const Outcome& outcome = *family.members.back();
    const Gains gains(index_, outcome);
    Configuration key = outcome.configuration;
    key.node_speed = 1;
    if (gains.baseline != &outcome) {
      const auto [place, is_new] = places.emplace(key, lines.size());
      Line& line = is_new ? lines.emplace_back(Line{key}) : lines[place->second];
      const Estimate& speedup = gains.speedup;
      const auto saved = [](double factor) { return 100 * (1 - 1 / factor); };
      line.series.points.push_back(
          {outcome.node_speed, saved(speedup.value), saved(speedup.low), saved(speedup.high)});
      line.outcomes.push_back(&outcome);
    }
  }
  std::erase_if(lines, [](const Line& line) { return line.outcomes.size() < 2; });
  for (std::size_t first = 0; first < lines.size(); first += most_lines) {
    const Configuration& lead = lines[first].configuration;
    report::Plot plot{.name = "node-speed" + suffix_from(first),
                      .title = fmt::format("{} on {}, against the fewest nodes",
                                           size_name(lead.size()), nodes_name(lead.nodes)),
                      .x = {"node speed, as a multiple of this host's"},
                      .y = {"time saved, end to end (%)"},
                      .notes = {shared_traits()}};
    std::vector<const Outcome*> shown;
    for (Line& line : std::span(lines).subspan(first, std::min(most_lines, lines.size() - first))) {
      const Outcome& slowest = slowest_of(line.outcomes);
      line.series.name = name_for(slowest, link_of(slowest));
      std::ranges::sort(line.series.points, {}, &report::Point::x);
      plot.series.push_back(line.series);
      std::ranges::copy(line.outcomes, std::back_inserter(shown));
    }
    note_spoiled_runs(plot, shown);
    fit_axes(plot, [](double speed) { return fmt::format("{:g}", speed); });
    plot.title = fmt::format("{}: {}", ciphers_of(shown), plot.title);
    to.emplace_back(plot);
  }
}

std::vector<report::Block> Overview::plots() const {
  std::vector<report::Block> blocks;
  for (std::size_t first = 0; first < families_.size(); first += most_lines) {
    add_plots(std::span(families_).subspan(first, std::min(most_lines, families_.size() - first)),
              suffix_from(first), blocks);
  }
  add_node_speed_plots(blocks);
  return blocks;
}

}  // namespace counterchain
