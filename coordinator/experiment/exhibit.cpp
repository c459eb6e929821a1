#include "coordinator/experiment/exhibit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "coordinator/experiment/plotting.hpp"

namespace counterchain {
namespace {

// By the row's size in bytes or its number of nodes.
using Readings = std::map<std::uint64_t, Reading>;

// An exhibit's figures for one metric.
struct Layer {
  Metric metric;
  bool simulated;
  std::vector<Readings> columns{};
  std::vector<const Outcome*> outcomes{};
};

Layer layer_of(const Exhibit& exhibit, const Evidence& evidence, const Metric& metric) {
  std::vector<Comparison> comparisons(exhibit.columns.size());
  std::ranges::transform(exhibit.columns, comparisons.begin(), &Exhibit::Column::comparison);
  const Runs runs = evidence.runs_for(comparisons, metric);
  Layer layer{metric, runs == Runs::simulated};
  for (Comparison& cell : comparisons) {
    Readings& column = layer.columns.emplace_back();
    for (const Configuration& configuration : evidence.selected(cell.at)) {
      if (exhibit.rows_are_nodes) {
        cell.at.nodes = {configuration.nodes};
      } else {
        cell.at.sizes = {configuration.bytes};
      }
      const std::uint64_t row = exhibit.rows_are_nodes ? configuration.nodes : configuration.bytes;
      if (const std::optional<Reading> reading = evidence.read(cell, metric, runs)) {
        column[row] = *reading;
        std::ranges::copy(reading->outcomes, std::back_inserter(layer.outcomes));
      }
    }
  }
  return layer;
}

class Renderer {
 public:
  Renderer(const Paper& paper, const Exhibit& exhibit)
      : paper_(paper), exhibit_(exhibit), figure_(*exhibit.columns.front().comparison.figure) {}

  report::Table table(std::span<const Layer> layers) const {
    report::Table table{fmt::format("{}: {}", exhibit_.title, figure_.label),
                        {rows_label(), "source"}};
    for (const Exhibit::Column& column : exhibit_.columns) {
      table.header.push_back(column.label);
    }
    std::set<std::uint64_t> rows;
    for (const Readings& column : layers.front().columns) {
      for (const auto& [row, reading] : column) {
        rows.insert(row);
      }
    }
    for (const std::uint64_t row : rows) {
      const std::size_t first = table.rows.size();
      if (std::ranges::any_of(exhibit_.columns,
                              [&](const auto& column) { return column.printed.contains(row); })) {
        table.rows.push_back(printed_row(row));
      }
      for (const Layer& layer : layers) {
        table.rows.push_back(our_row(layer, row));
      }
      table.rows[first][0] = whole_number(x_of(row));
    }
    return table;
  }

  report::Plot plot(const Layer& layer) const {
    report::Plot plot{
        .name = fmt::format("{}-{}-{}", paper_.name, exhibit_.plot, layer.metric.name),
        .title = exhibit_.title,
        .x = {rows_label()},
        .y = {fmt::format("{}, {}", figure_.label, layer.metric.name)}};
    if (!layer.outcomes.empty()) {
      plot.notes.push_back(timing_of(*layer.outcomes.front()));
    }
    note_oversubscription(plot, layer.outcomes);
    for (std::size_t i = 0; i < layer.columns.size(); ++i) {
      plot.series.push_back({exhibit_.columns[i].label});
      for (const auto& [row, reading] : layer.columns[i]) {
        plot.series.back().points.push_back(point_at(x_of(row), reading.mean));
      }
    }
    // The paper's own times would only show that its hardware was slower.
    for (std::size_t i = 0; figure_.relative && i < layer.columns.size(); ++i) {
      report::Series printed{exhibit_.columns[i].label + ", paper", {}, true, i};
      for (const auto& [row, value] : exhibit_.columns[i].printed) {
        printed.points.push_back({x_of(row), value});
      }
      if (!printed.points.empty()) {
        plot.series.push_back(printed);
      }
    }
    fit_axes(plot, whole_number);
    return plot;
  }

 private:
  std::string rows_label() const {
    return exhibit_.rows_are_nodes ? "nodes" : fmt::format("size ({})", paper_.unit);
  }

  double x_of(std::uint64_t row) const {
    return static_cast<double>(exhibit_.rows_are_nodes ? row : row / paper_.unit_bytes);
  }

  report::Row printed_row(std::uint64_t row) const {
    report::Row cells{"", "paper"};
    for (const Exhibit::Column& column : exhibit_.columns) {
      cells.push_back(column.printed.contains(row) ? fmt::format("{}", column.printed.at(row))
                                                   : "");
    }
    return cells;
  }

  report::Row our_row(const Layer& layer, std::uint64_t row) const {
    report::Row cells{"", fmt::format("{} ({})", layer.metric.name, timing_name(layer.simulated))};
    for (const Readings& column : layer.columns) {
      const auto found = column.find(row);
      cells.push_back(found == column.end() ? "" : figure_.digits(found->second.mean.value));
    }
    return cells;
  }

  const Paper& paper_;
  const Exhibit& exhibit_;
  const Figure& figure_;
};

}  // namespace

Rendering render(const Paper& paper, const Exhibit& exhibit, const Evidence& evidence) {
  const std::array layers{layer_of(exhibit, evidence, compute_time),
                          layer_of(exhibit, evidence, end_to_end)};
  const Renderer renderer(paper, exhibit);
  Rendering rendering{renderer.table(layers), {}};
  if (!exhibit.plot.empty()) {
    rendering.plots = {renderer.plot(layers[0]), renderer.plot(layers[1])};
  }
  return rendering;
}

}  // namespace counterchain
