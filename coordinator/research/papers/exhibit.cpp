#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "coordinator/research/measure/plotting.hpp"
#include "coordinator/research/papers/review.hpp"

namespace counterchain {
namespace {

// By row.
using Readings = std::map<std::uint64_t, Estimate>;

// An exhibit's figures for one metric, on one kind of hardware.
struct Layer {
  Metric metric;
  // Empty unless there are two kinds.
  std::string_view hardware;
  std::vector<Readings> columns{};
  Outcomes outcomes{};

  // Such as "end to end on today's hardware (simulated)".
  std::string source() const {
    return fmt::format("{} ({})", joined_by(" ", {metric.name, hardware}),
                       metric == cipher_calls ? "counted" : kind_of(slowest_of(outcomes)));
  }
  std::size_t points() const {
    std::size_t count = 0;
    for (const Readings& column : columns) {
      count += column.size();
    }
    return count;
  }
};

Layer layer_of(const Paper& paper, const Exhibit& exhibit, const Evidence& evidence,
               const Metric& metric, std::string_view hardware = {}) {
  std::vector<Comparison> comparisons(exhibit.columns.size());
  std::ranges::transform(exhibit.columns, comparisons.begin(), &Exhibit::Column::comparison);
  const Runs runs = evidence.runs_for(comparisons, metric);
  Layer layer{metric, hardware};
  for (const Comparison& comparison : comparisons) {
    std::map<std::uint64_t, std::vector<Configuration>> cells;
    for (const Configuration& each : evidence.selected(comparison.at)) {
      cells[paper.row_in(exhibit, each)].push_back(each);
    }
    Readings& column = layer.columns.emplace_back();
    for (const auto& [row, cell] : cells) {
      if (const std::optional<Reading> reading = evidence.read(comparison, metric, runs, cell)) {
        column[row] = median_of(reading->rounds);
        std::ranges::copy(reading->outcomes, std::back_inserter(layer.outcomes));
      }
    }
  }
  return layer;
}

std::string rows_label(const Paper& paper, const Exhibit& exhibit) {
  return exhibit.rows_are_nodes ? "nodes" : fmt::format("size ({})", paper.unit);
}

report::Table table_of(const Paper& paper, const Exhibit& exhibit, std::span<const Layer> layers) {
  const Figure& figure = *exhibit.columns.front().comparison.figure;
  report::Table table{fmt::format("{}: {}", exhibit.title, figure.label),
                      {rows_label(paper, exhibit), "source"}};
  table.name =
      fmt::format("{}-{}", paper.name,
                  exhibit.plot.empty() ? report::stem_from_title(table.title) : exhibit.plot);
  for (const Exhibit::Column& column : exhibit.columns) {
    table.header.push_back(column.label);
  }
  // Each row that we have gets a line for each source, of which the paper is the first.
  std::map<std::uint64_t, std::map<std::size_t, report::Row>> rows;
  const auto line = [&](std::uint64_t row, std::size_t rank) -> report::Row& {
    report::Row& cells = rows[row].try_emplace(rank, table.header.size()).first->second;
    cells[1] = rank == 0 ? "paper" : layers[rank - 1].source();
    return cells;
  };
  for (std::size_t column = 0; column < exhibit.columns.size(); ++column) {
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      for (const auto& [row, reading] : layers[layer].columns[column]) {
        line(row, 1 + layer)[2 + column] = figure.digits(reading.value);
      }
    }
  }
  for (auto& [row, lines] : rows) {
    for (std::size_t column = 0; column < exhibit.columns.size(); ++column) {
      if (const auto& printed = exhibit.columns[column].printed; printed.contains(row)) {
        line(row, 0)[2 + column] = fmt::format("{}", printed.at(row));
      }
    }
    lines.begin()->second[0] = std::to_string(row);
    std::ranges::move(std::views::values(lines), std::back_inserter(table.rows));
  }
  return table;
}

// With its rows across. If the paper has values for some columns, it has only those.
report::Table brief_table_of(const Paper& paper, const Exhibit& exhibit,
                             std::span<const Layer> layers) {
  const Figure& figure = *exhibit.columns.front().comparison.figure;
  std::set<std::uint64_t> rows;
  for (const Layer& layer : layers) {
    for (const Readings& column : layer.columns) {
      std::ranges::copy(std::views::keys(column), std::inserter(rows, rows.end()));
    }
  }
  report::Table table{fmt::format("{}: {}", exhibit.title, figure.label),
                      {"", rows_label(paper, exhibit)}};
  for (const std::uint64_t row : rows) {
    table.header.push_back(std::to_string(row));
  }
  const auto add = [&](report::Row cells, const auto& values, const auto& text_of) {
    for (const std::uint64_t row : rows) {
      cells.push_back(values.contains(row) ? text_of(values.at(row)) : "");
    }
    if (std::ranges::any_of(rows, [&](std::uint64_t row) { return values.contains(row); })) {
      table.rows.push_back(cells);
    }
  };
  const auto is_ours = [](const Exhibit::Column& column) { return column.printed.empty(); };
  for (std::size_t i = 0; i < exhibit.columns.size(); ++i) {
    const Exhibit::Column& column = exhibit.columns[i];
    if (is_ours(column) && !std::ranges::all_of(exhibit.columns, is_ours)) {
      continue;
    }
    add({column.label, "paper"}, column.printed,
        [](double value) { return fmt::format("{}", value); });
    for (const Layer& layer : layers) {
      add({column.label, layer.source()}, layer.columns[i],
          [&](const Estimate& reading) { return figure.digits(reading.value); });
    }
  }
  return table;
}

void add_printed(const Exhibit& exhibit, report::Plot& plot) {
  for (std::size_t i = 0; i < exhibit.columns.size(); ++i) {
    report::Series printed{exhibit.columns[i].label + ", paper", {}, true, i, true};
    for (const auto& [row, value] : exhibit.columns[i].printed) {
      printed.points.push_back({static_cast<double>(row), value});
    }
    if (!printed.points.empty()) {
      plot.series.push_back(printed);
    }
  }
}

// Of layers that share a metric.
report::Plot plot_of(const Paper& paper, const Exhibit& exhibit, std::span<const Layer> layers) {
  const Figure& figure = *exhibit.columns.front().comparison.figure;
  const Layer& lead = layers.front();
  const bool alone = layers.size() == 1;
  report::Plot plot{
      .name = fmt::format("{}-{}-{}", paper.name, exhibit.plot, lead.metric.name),
      .title = exhibit.title,
      .x = {rows_label(paper, exhibit)},
      .y = {lead.metric == cipher_calls ? std::string(figure.label)
                                        : fmt::format("{}, {}", figure.label, lead.metric.name)}};
  Outcomes outcomes;
  for (const Layer& layer : layers) {
    plot.notes.push_back(joined_by(
        ": ",
        {layer.hardware, layer.metric == cipher_calls ? "counted on the critical path"
                                                      : timing_of(slowest_of(layer.outcomes))}));
    std::ranges::copy(layer.outcomes, std::back_inserter(outcomes));
    for (std::size_t i = 0; i < layer.columns.size(); ++i) {
      const std::string& label = exhibit.columns[i].label;
      plot.series.push_back({alone ? label : fmt::format("{} {}", label, layer.hardware)});
      for (const auto& [row, reading] : layer.columns[i]) {
        plot.series.back().points.push_back(point_at(static_cast<double>(row), reading));
      }
    }
  }
  if (lead.metric != cipher_calls) {
    note_spoiled_runs(plot, outcomes);
  }
  // Beside today's times, the paper's would only show that its hardware was slower.
  if (figure.is_relative() || lead.metric == cipher_calls || lead.hardware == on_own_hardware) {
    add_printed(exhibit, plot);
  }
  if (exhibit.rows_are_nodes && figure.name == "speed-up" &&
      exhibit.columns.front().comparison.against.nodes == std::vector{1U}) {
    add_ideal_speedup(plot, 1);
  }
  fit_axes(plot, whole_number, figure.kind == Figure::Kind::percentage);
  return plot;
}

// The percentage of time saved on one link, by the nodes' MB/s.
struct Curves {
  std::string link;
  std::vector<report::Point> against_one_node{};
  std::vector<report::Point> against_one_host{};
  Outcomes outcomes{};
};

std::vector<Curves> curves_of(const Reach& reach, double host_rate,
                              const std::vector<Outcome>& outcomes) {
  const Figure& saved = figure_named("reduction");
  std::vector<Curves> all;
  for (const Outcome& outcome : outcomes) {
    const Configuration& at = outcome.configuration;
    const auto baseline =
        std::ranges::find(outcomes, reach.against.placed_like(at), &Outcome::configuration);
    // A node speed of 1 is timed in another way, and would put a kink in the curve.
    if (at != reach.at.placed_like(at) || at.node_speed == 1 || baseline == outcomes.end()) {
      continue;
    }
    const std::string link = at.simulated() ? link_of(outcome) : "real link, emulated nodes";
    const auto found = std::ranges::find(all, link, &Curves::link);
    Curves& curves = found == all.end() ? all.emplace_back(Curves{link}) : *found;
    const double rate = outcome.node_speed * host_rate / 1e6;
    curves.against_one_node.push_back(point_at(rate, saved.of(outcome.wall, baseline->wall, 0)));
    curves.against_one_host.push_back(point_at(rate, saved.of(outcome.wall, baseline->compute, 0)));
    curves.outcomes.push_back(&outcome);
  }
  std::erase_if(all, [](const Curves& curves) { return curves.outcomes.size() < 2; });
  for (Curves& curves : all) {
    std::ranges::sort(curves.against_one_node, {}, &report::Point::x);
    std::ranges::sort(curves.against_one_host, {}, &report::Point::x);
  }
  // The slowest link first.
  std::ranges::sort(all, {}, [](const Curves& curves) { return curves.against_one_host.back().y; });
  return all;
}

// The speeds at which the curve has not yet fallen under the level.
std::string speeds_reaching(const std::vector<report::Point>& curve, double level) {
  const auto speed = [](double rate) { return report::number(rate, 2) + " MB/s"; };
  const auto under =
      std::ranges::find_if(curve, [&](const report::Point& point) { return point.y < level; });
  if (under == curve.begin()) {
    return "at no speed from " + speed(curve.front().x);
  }
  if (under == curve.end()) {
    return "at every speed to " + speed(curve.back().x);
  }
  const report::Point& over = *std::prev(under);
  return "below " +
         speed(over.x * std::pow(under->x / over.x, (over.y - level) / (over.y - under->y)));
}

}  // namespace

Rendering render(const Exhibit& exhibit, const Dossier& dossier) {
  const Paper& paper = dossier.paper;
  std::vector<Layer> layers;
  if (exhibit.metric.value_or(end_to_end) == end_to_end) {
    if (dossier.own) {
      layers.push_back(layer_of(paper, exhibit, *dossier.own, end_to_end, on_own_hardware));
    }
    layers.push_back(
        layer_of(paper, exhibit, dossier.today, end_to_end, dossier.own ? on_todays_hardware : ""));
  }
  if (exhibit.metric != end_to_end) {
    layers.push_back(
        layer_of(paper, exhibit, dossier.today, exhibit.metric.value_or(compute_time)));
  }
  Rendering rendering{table_of(paper, exhibit, layers)};
  std::erase_if(layers, [&](const Layer& layer) {
    return layer.outcomes.empty() || layer.metric != exhibit.metric.value_or(end_to_end);
  });
  rendering.brief = brief_table_of(paper, exhibit, layers);
  if (layers.size() == 2 && !exhibit.headline) {
    // The paper's hardware stands for the figure, unless workers emulated only a part of it.
    layers.erase(layers.begin() + (layers[0].points() < layers[1].points() ? 0 : 1));
  }
  if (!layers.empty() && !exhibit.plot.empty() && exhibit.drawn) {
    rendering.plots = {plot_of(paper, exhibit, layers)};
  }
  return rendering;
}

Rendering render(const Reach& reach, const Dossier& dossier) {
  const std::vector<Curves> all = curves_of(reach, dossier.setup.host_rate, dossier.outcomes);
  if (all.empty()) {
    return {};
  }
  const std::string subject = describe(reach.at);
  const std::string name = dossier.paper.name + "-node-speed";
  report::Table table{"Where the result holds: " + subject,
                      {"link", "the paper's result appears", "the cluster beats one host"},
                      {},
                      name};
  for (const Curves& curves : all) {
    table.rows.push_back({curves.link, speeds_reaching(curves.against_one_node, reach.least),
                          speeds_reaching(curves.against_one_host, 0)});
  }
  const double slowest = all.front().against_one_node.front().x;
  const double fastest = all.front().against_one_node.back().x;
  // With a level line of that name.
  const auto plot_of = [&](auto curve, const char* suffix, const char* baseline, const char* line,
                           double level) {
    report::Plot plot{.name = name + suffix,
                      .title = fmt::format("{}, against {}", subject, baseline),
                      .x = {"speed of a node (MB/s)", true, {}, slowest / 1.2, fastest * 1.2},
                      .y = {.label = "time saved, end to end (%)", .least = -20, .most = 100}};
    for (const Curves& curves : all) {
      plot.series.push_back({curves.link, curves.*curve});
    }
    plot.series.push_back({line, {{slowest, level}, {fastest, level}}, true, report::grey});
    note_spoiled_runs(plot, all.front().outcomes);
    return plot;
  };
  return {table,
          {plot_of(&Curves::against_one_node, "", "one node", "the paper", reach.reported),
           plot_of(&Curves::against_one_host, "-one-host", "one host with no network",
                   "one host alone", 0)}};
}

}  // namespace counterchain
