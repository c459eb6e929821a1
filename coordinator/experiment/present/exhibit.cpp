#include "coordinator/experiment/present/exhibit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "coordinator/experiment/present/plotting.hpp"
#include "coordinator/report/page_files.hpp"

namespace counterchain {
namespace {

// By the row's size in bytes or its number of nodes.
using Readings = std::map<std::uint64_t, Estimate>;

// An exhibit's figures for one metric, on one kind of hardware.
struct Layer {
  Metric metric;
  // Empty unless there are two kinds.
  std::string_view hardware;
  std::vector<Readings> columns{};
  std::vector<const Outcome*> outcomes{};

  std::string_view kind() const {
    return metric == cipher_calls ? "counted" : kind_of(slowest_of(outcomes));
  }
  std::string name() const {
    return fmt::format("{}{}{}", metric.name, hardware.empty() ? "" : " ", hardware);
  }
  bool has_a_line() const {
    return std::ranges::any_of(columns, [](const Readings& column) { return column.size() > 1; });
  }
};

Layer layer_of(const Exhibit& exhibit, const Evidence& evidence, const Metric& metric,
               std::string_view hardware = {}) {
  std::vector<Comparison> comparisons(exhibit.columns.size());
  std::ranges::transform(exhibit.columns, comparisons.begin(), &Exhibit::Column::comparison);
  const Runs runs = evidence.runs_for(comparisons, metric);
  Layer layer{metric, hardware};
  for (const Comparison& comparison : comparisons) {
    std::map<std::uint64_t, std::vector<Configuration>> cells;
    for (const Configuration& each : evidence.selected(comparison.at)) {
      cells[exhibit.rows_are_nodes ? each.nodes : each.bytes].push_back(each);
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

class Renderer {
 public:
  Renderer(const Paper& paper, const Exhibit& exhibit)
      : paper_(paper), exhibit_(exhibit), figure_(*exhibit.columns.front().comparison.figure) {}

  report::Table table(std::span<const Layer> layers) const {
    report::Table table{fmt::format("{}: {}", exhibit_.title, figure_.label),
                        {rows_label(), "source"}};
    table.name =
        fmt::format("{}-{}", paper_.name,
                    exhibit_.plot.empty() ? report::stem_from_title(table.title) : exhibit_.plot);
    for (const Exhibit::Column& column : exhibit_.columns) {
      table.header.push_back(column.label);
    }
    std::set<std::uint64_t> rows;
    for (const Layer& layer : layers) {
      for (const Readings& column : layer.columns) {
        std::ranges::copy(std::views::keys(column), std::inserter(rows, rows.end()));
      }
    }
    for (const std::uint64_t row : rows) {
      const std::size_t first = table.rows.size();
      if (std::ranges::any_of(exhibit_.columns,
                              [&](const auto& column) { return column.printed.contains(row); })) {
        table.rows.push_back(printed_row(row));
      }
      for (const Layer& layer : layers) {
        if (std::ranges::any_of(layer.columns,
                                [&](const Readings& column) { return column.contains(row); })) {
          table.rows.push_back(our_row(layer, row));
        }
      }
      table.rows[first][0] = whole_number(x_of(row));
    }
    return table;
  }

  // Of layers that share a metric.
  report::Plot plot(std::span<const Layer> layers) const {
    const Layer& lead = layers.front();
    const bool alone = layers.size() == 1;
    report::Plot plot{
        .name = fmt::format("{}-{}-{}{}", paper_.name, exhibit_.plot, lead.metric.name,
                            alone && lead.hardware == on_own_hardware ? "-own" : ""),
        .title = exhibit_.title,
        .x = {rows_label()},
        .y = {lead.metric == cipher_calls
                  ? std::string(figure_.label)
                  : fmt::format("{}, {}", figure_.label, lead.metric.name)}};
    std::vector<const Outcome*> outcomes;
    for (const Layer& layer : layers) {
      plot.notes.push_back(fmt::format("{}{}{}", layer.hardware, layer.hardware.empty() ? "" : ": ",
                                       layer.metric == cipher_calls
                                           ? "counted on the critical path"
                                           : timing_of(slowest_of(layer.outcomes))));
      std::ranges::copy(layer.outcomes, std::back_inserter(outcomes));
      for (std::size_t i = 0; i < layer.columns.size(); ++i) {
        const std::string& label = exhibit_.columns[i].label;
        plot.series.push_back({alone ? label : fmt::format("{} {}", label, layer.hardware)});
        for (const auto& [row, reading] : layer.columns[i]) {
          plot.series.back().points.push_back(point_at(x_of(row), reading));
        }
      }
    }
    if (lead.metric != cipher_calls) {
      note_spoiled_runs(plot, outcomes);
    }
    // Beside today's times, the paper's would only show that its hardware was slower.
    if (figure_.relative || lead.metric == cipher_calls || lead.hardware == on_own_hardware) {
      add_printed(plot);
    }
    if (exhibit_.rows_are_nodes && figure_.name == "speed-up" &&
        exhibit_.columns.front().comparison.against.nodes == std::vector{1U}) {
      add_ideal_speedup(plot, 1);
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

  void add_printed(report::Plot& plot) const {
    for (std::size_t i = 0; i < exhibit_.columns.size(); ++i) {
      report::Series printed{exhibit_.columns[i].label + ", paper", {}, true, i, true};
      for (const auto& [row, value] : exhibit_.columns[i].printed) {
        printed.points.push_back({x_of(row), value});
      }
      if (!printed.points.empty()) {
        plot.series.push_back(printed);
      }
    }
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
    report::Row cells{"", fmt::format("{} ({})", layer.name(), layer.kind())};
    for (const Readings& column : layer.columns) {
      const auto found = column.find(row);
      cells.push_back(found == column.end() ? "" : figure_.digits(found->second.value));
    }
    return cells;
  }

  const Paper& paper_;
  const Exhibit& exhibit_;
  const Figure& figure_;
};

}  // namespace

Rendering render(const Exhibit& exhibit, const Dossier& dossier) {
  std::vector<Layer> layers;
  if (exhibit.metric.value_or(end_to_end) == end_to_end) {
    if (dossier.own) {
      layers.push_back(layer_of(exhibit, *dossier.own, end_to_end, on_own_hardware));
    }
    layers.push_back(
        layer_of(exhibit, dossier.today, end_to_end, dossier.own ? on_todays_hardware : ""));
  }
  if (exhibit.metric != end_to_end) {
    layers.push_back(layer_of(exhibit, dossier.today, exhibit.metric.value_or(compute_time)));
  }
  const Renderer renderer(dossier.paper, exhibit);
  Rendering rendering{renderer.table(layers), {}};
  std::erase_if(layers, [&](const Layer& layer) {
    return exhibit.plot.empty() || layer.outcomes.empty() ||
           (layer.hardware == on_own_hardware && !layer.has_a_line());
  });
  if (exhibit.headline && !layers.empty()) {
    const Metric first = layers.front().metric;
    std::erase_if(layers, [&](const Layer& layer) { return layer.metric != first; });
    rendering.plots = {renderer.plot(layers)};
    return rendering;
  }
  for (const Layer& layer : layers) {
    rendering.plots.push_back(renderer.plot({&layer, 1}));
  }
  return rendering;
}

}  // namespace counterchain
