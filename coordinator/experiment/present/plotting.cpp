#include "coordinator/experiment/present/plotting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace counterchain {
namespace {

std::set<double> values_in(const report::Plot& plot, double report::Point::* axis) {
  std::set<double> values;
  for (const report::Series& series : plot.series) {
    for (const report::Point& point : series.points) {
      values.insert(point.*axis);
    }
  }
  return values;
}

}  // namespace

void fit_axes(report::Plot& plot, std::string (*tick_label)(double x)) {
  const std::set<double> xs = values_in(plot, &report::Point::x);
  const std::set<double> ys = values_in(plot, &report::Point::y);
  if (xs.empty()) {
    return;
  }
  const auto spreads = [](const std::set<double>& values, double factor) {
    return *values.begin() > 0 && *values.rbegin() > factor * *values.begin();
  };
  plot.x.logarithmic = spreads(xs, 10);
  const bool in_percent = plot.y.label.find("(%)") != std::string::npos;
  plot.y.logarithmic = !in_percent && spreads(ys, 40);
  // A saving has no lower limit, and one great loss would flatten all the rest.
  if (constexpr double floor = -100; in_percent && *ys.begin() < floor && *ys.rbegin() > floor) {
    plot.y.least = floor;
    plot.notes.emplace_back("the table has the values below -100%");
  }
  for (const double x : xs) {
    plot.x.ticks.push_back({x, tick_label(x)});
  }
  if (plot.x.logarithmic) {
    plot.x.least = *xs.begin() / 1.2;
    plot.x.most = *xs.rbegin() * 1.2;
  }
}

std::string whole_number(double x) { return fmt::format("{:.0f}", x); }

void add_ideal_speedup(report::Plot& plot, unsigned baseline_nodes) {
  report::Series ideal{"ideal", {}, true, report::grey};
  for (const double nodes : values_in(plot, &report::Point::x)) {
    ideal.points.push_back({nodes, nodes / baseline_nodes});
  }
  plot.series.push_back(ideal);
}

void note_spoiled_runs(report::Plot& plot, const Outcomes& outcomes) {
  std::set<unsigned> nodes;
  for (const Outcome* outcome : outcomes) {
    if (outcome->oversubscribed) {
      nodes.insert(outcome->configuration.nodes);
    }
  }
  if (!nodes.empty()) {
    plot.notes.push_back(
        fmt::format("some runs on {} or more were oversubscribed", nodes_name(*nodes.begin())));
  }
  // A median shrugs off a few.
  if (std::ranges::any_of(outcomes, &Outcome::mostly_busy)) {
    plot.notes.emplace_back("some points were timed on a busy host");
  }
}

}  // namespace counterchain
