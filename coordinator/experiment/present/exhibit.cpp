#include "coordinator/experiment/present/exhibit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "coordinator/experiment/present/plotting.hpp"
#include "coordinator/report/page_files.hpp"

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
  bool has_a_line() const {
    return std::ranges::any_of(columns, [](const Readings& column) { return column.size() > 1; });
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
      .name = fmt::format("{}-{}-{}{}", paper.name, exhibit.plot, lead.metric.name,
                          alone && lead.hardware == on_own_hardware ? "-own" : ""),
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
  if (figure.relative || lead.metric == cipher_calls || lead.hardware == on_own_hardware) {
    add_printed(exhibit, plot);
  }
  if (exhibit.rows_are_nodes && figure.name == "speed-up" &&
      exhibit.columns.front().comparison.against.nodes == std::vector{1U}) {
    add_ideal_speedup(plot, 1);
  }
  fit_axes(plot, whole_number);
  return plot;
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
    return exhibit.plot.empty() || layer.outcomes.empty() ||
           (layer.hardware == on_own_hardware && !layer.has_a_line());
  });
  if (exhibit.headline && !layers.empty()) {
    const Metric first = layers.front().metric;
    std::erase_if(layers, [&](const Layer& layer) { return layer.metric != first; });
    rendering.plots = {plot_of(paper, exhibit, layers)};
    return rendering;
  }
  for (const Layer& layer : layers) {
    rendering.plots.push_back(plot_of(paper, exhibit, {&layer, 1}));
  }
  return rendering;
}

}  // namespace counterchain
