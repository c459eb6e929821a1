#include "coordinator/experiment/present/reach.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "coordinator/experiment/present/plotting.hpp"

namespace counterchain {
namespace {

// The percentage of time saved on one link, by the nodes' MB/s.
struct Curves {
  std::string link;
  std::vector<report::Point> against_one_node{};
  std::vector<report::Point> against_one_host{};
  std::vector<const Outcome*> outcomes{};
};

std::vector<Curves> curves_of(const Reach& reach, double host_rate,
                              const std::vector<Outcome>& outcomes) {
  const Figure& saved = figure_named("reduction");
  std::vector<Curves> all;
  for (const Outcome& outcome : outcomes) {
    const Configuration& at = outcome.configuration;
    const Outcome* baseline = find_outcome(outcomes, reach.against.placed_like(at));
    // A node speed of 1 is timed in another way, and would put a kink in the curve.
    if (at != reach.at.placed_like(at) || at.node_speed == 1 || baseline == nullptr) {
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

report::Plot plot_of(const std::vector<Curves>& all, std::vector<report::Point> Curves::* curve,
                     const report::Series& level) {
  report::Plot plot{.x = {.label = "speed of a node (MB/s)", .logarithmic = true},
                    .y = {.label = "time saved, end to end (%)", .least = -20, .most = 100}};
  report::Series line = level;
  for (const Curves& curves : all) {
    plot.series.push_back({curves.link, curves.*curve});
  }
  line.points.push_back(line.points.front());
  line.points.front().x = plot.series.front().points.front().x;
  line.points.back().x = plot.series.front().points.back().x;
  plot.x.least = line.points.front().x / 1.2;
  plot.x.most = line.points.back().x * 1.2;
  plot.series.push_back(line);
  note_spoiled_runs(plot, all.front().outcomes);
  return plot;
}

}  // namespace

std::optional<Conclusion> conclude(const std::string& paper, const Reach& reach, double host_rate,
                                   const std::vector<Outcome>& outcomes) {
  const std::vector<Curves> all = curves_of(reach, host_rate, outcomes);
  if (all.empty()) {
    return std::nullopt;
  }
  const std::string subject = describe(reach.at);
  Conclusion conclusion{
      .text = fmt::format(
          "The paper's saving of {}% needs nodes that are slow beside their link. The table gives "
          "the node speeds at which ours reaches {}%, and at which the cluster still beats one "
          "such node working alone, with no network. This host does {} MB/s. {}",
          reach.reported, reach.least, report::number(host_rate / 1e6, 2), reach.note),
      .table = {"Where the result holds: " + subject,
                {"link", "the paper's result appears", "the cluster beats one host"},
                {},
                paper + "-node-speed"}};
  for (const Curves& curves : all) {
    conclusion.table.rows.push_back({curves.link,
                                     speeds_reaching(curves.against_one_node, reach.least),
                                     speeds_reaching(curves.against_one_host, 0)});
  }
  report::Plot of_paper = plot_of(all, &Curves::against_one_node,
                                  {"the paper", {{0, reach.reported}}, true, report::grey});
  of_paper.name = paper + "-node-speed";
  of_paper.title = subject + ", against one node";
  report::Plot of_host =
      plot_of(all, &Curves::against_one_host, {"one host alone", {{0, 0}}, true, report::grey});
  of_host.name = paper + "-node-speed-one-host";
  of_host.title = subject + ", against one host with no network";
  conclusion.plots = {of_paper, of_host};
  return conclusion;
}

}  // namespace counterchain
