#include "coordinator/research/measure/plotting.hpp"

#include <fmt/format.h>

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

constexpr std::size_t most_rows = 16;
constexpr std::size_t most_trips = 2000;

std::string label_of(const NodeStats& node) {
  const std::vector<unsigned> processes = numbers_of(node.processes);
  if (processes.empty()) {
    return node.name;
  }
  constexpr std::size_t most_listed = 4;
  return processes.size() > most_listed
             ? fmt::format("{}, {} processes", node.name, processes.size())
             : fmt::format("{}, process {}", node.name, fmt::join(processes, "+"));
}

report::Plot timeline_plot(const Outcome& outcome, std::string name) {
  const ScheduleStats& job = *outcome.traced;
  const Timeline& timeline = job.timeline;
  const std::size_t rows = std::min(most_rows, job.nodes.size());
  report::Plot plot{
      .name = std::move(name),
      .title = "One run of " + describe(outcome.configuration),
      .kind = report::Plot::Kind::spans,
      .x = {.label = "time (ms)", .least = 0},
      .y = {.ticks = {{0, "coordinator"}}, .least = static_cast<double>(rows) + 0.6, .most = -0.5},
      .series = {{"sending"}, {"computing"}, {"returning"}},
      .notes = {timing_of(outcome)}};
  note_spoiled_runs(plot, {&outcome});
  for (std::size_t node = 0; node < rows; ++node) {
    plot.y.ticks.push_back({static_cast<double>(node + 1), label_of(job.nodes[node])});
  }
  const auto span = [&](double row, double start, double end) {
    const double from = 1e3 * (start - timeline.start);
    return report::Point{from, row, from, 1e3 * (end - timeline.start)};
  };
  std::size_t drawn = 0;
  for (const Trip& trip : timeline.trips) {
    if (trip.node < rows && drawn < most_trips) {
      constexpr double step = report::span_height;
      const auto row = static_cast<double>(trip.node + 1);
      plot.series[0].points.push_back(span(row - step, trip.sent, trip.stay.arrived));
      plot.series[1].points.push_back(span(row, trip.stay.started, trip.stay.finished));
      plot.series[2].points.push_back(span(row + step, trip.stay.finished, trip.received));
      ++drawn;
    }
  }
  for (const Timeline::Step& step : timeline.steps) {
    // To scale, it could not be seen.
    const double shown = std::max(step.end - step.start, (timeline.end - timeline.start) / 100);
    plot.series.push_back(
        {fmt::format("{} ({} µs)", step.name, report::number(1e6 * (step.end - step.start), 2)),
         {span(0, step.start, step.start + shown)}});
  }
  if (drawn < timeline.trips.size()) {
    plot.notes.push_back(fmt::format("{} of its {} tasks", drawn, timeline.trips.size()));
  }
  return plot;
}

}  // namespace

void fit_axes(report::Plot& plot, std::string (*tick_label)(double x), bool in_percent) {
  const std::set<double> xs = values_in(plot, &report::Point::x);
  const std::set<double> ys = values_in(plot, &report::Point::y);
  if (xs.empty()) {
    return;
  }
  const auto spreads = [](const std::set<double>& values, double factor) {
    return *values.begin() > 0 && *values.rbegin() > factor * *values.begin();
  };
  plot.x.logarithmic = spreads(xs, 10);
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

Configuration best_for_a_timeline(const std::vector<Configuration>& configurations) {
  return std::ranges::max(configurations, {}, [](const Configuration& each) {
    const auto nodes = static_cast<int>(each.nodes);
    return std::tuple(each.nodes <= most_rows ? nodes : -nodes, each.scheme().processes() > 1,
                      each.bytes, -each.node_speed);
  });
}

report::Block timeline_of(const std::vector<Outcome>& outcomes, std::string name) {
  for (const Outcome& each : outcomes) {
    if (each.traced) {
      return timeline_plot(each, std::move(name));
    }
  }
  return report::KeptPlot{std::move(name), "The timeline of one run"};
}

}  // namespace counterchain
