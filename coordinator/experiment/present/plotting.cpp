#include "coordinator/experiment/present/plotting.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace counterchain {

void fit_axes(report::Plot& plot, std::string (*tick_label)(double x)) {
  std::set<double> xs;
  std::set<double> ys;
  for (const report::Series& series : plot.series) {
    for (const report::Point& point : series.points) {
      xs.insert(point.x);
      ys.insert(point.y);
    }
  }
  if (xs.empty()) {
    return;
  }
  const auto spreads = [](const std::set<double>& values, double factor) {
    return *values.begin() > 0 && *values.rbegin() > factor * *values.begin();
  };
  plot.x.logarithmic = spreads(xs, 10);
  plot.y.logarithmic = spreads(ys, 40);
  const auto place = [&](double x) { return plot.x.logarithmic ? std::log(x) : x; };
  const double least_gap = (place(*xs.rbegin()) - place(*xs.begin())) / 12;
  for (const double x : xs) {
    if (plot.x.ticks.empty() || place(x) - place(plot.x.ticks.back().at) >= least_gap) {
      plot.x.ticks.push_back({x, tick_label(x)});
    }
  }
  if (plot.x.logarithmic) {
    plot.x.least = *xs.begin() / 1.2;
    plot.x.most = *xs.rbegin() * 1.2;
  }
}

std::string whole_number(double x) { return fmt::format("{:.0f}", x); }

std::string_view kind_of(const Outcome& outcome) {
  return outcome.emulated() ? "emulated" : timing_name(outcome.configuration.simulated());
}

std::string link_of(const Outcome& outcome) {
  const Configuration& of = outcome.configuration;
  std::string text(kind_of(outcome));
  if (of.simulated()) {
    text += " " + (of.has_simulated_link() ? of.link : "threads");
  }
  const std::string latency = fmt::format("{:g}", 1e3 * of.latency);
  if (of.has_simulated_link() && latency != fmt::format("{:g}", 1e3 * usual_latency)) {
    text += fmt::format(" with {} ms latency", latency);
  }
  return text;
}

std::string timing_of(const Outcome& outcome) {
  return link_of(outcome) +
         (outcome.node_speed == 1 ? "" : fmt::format(" at node speed {:g}", outcome.node_speed));
}

void add_ideal_speedup(report::Plot& plot, unsigned baseline_nodes) {
  std::set<double> counts;
  for (const report::Series& series : plot.series) {
    for (const report::Point& point : series.points) {
      counts.insert(point.x);
    }
  }
  report::Series ideal{"ideal", {}, true, report::grey};
  for (const double nodes : counts) {
    ideal.points.push_back({nodes, nodes / baseline_nodes});
  }
  plot.series.push_back(ideal);
}

void note_oversubscription(report::Plot& plot, const std::vector<const Outcome*>& outcomes) {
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
}

}  // namespace counterchain
