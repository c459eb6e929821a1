#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "coordinator/experiment/present/exhibit.hpp"
#include "coordinator/experiment/present/plotting.hpp"

namespace counterchain {
namespace {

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
