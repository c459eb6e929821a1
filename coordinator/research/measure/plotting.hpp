#pragma once

#include "coordinator/research/measure/outcome.hpp"
#include "coordinator/research/report/page.hpp"

namespace counterchain {

inline report::Point point_at(double x, const Estimate& y) { return {x, y.value, y.low, y.high}; }

// Puts ticks at the x values, and makes an axis logarithmic if its values spread widely. One of
// percentages stays linear.
void fit_axes(report::Plot& plot, std::string (*tick_label)(double x), bool in_percent = false);

std::string whole_number(double x);

// Adds the speed-up of work that divides perfectly, to a plot whose x is the nodes.
void add_ideal_speedup(report::Plot& plot, unsigned baseline_nodes);

// Says so under the title if any of the outcomes behind the plot was oversubscribed or busy.
void note_spoiled_runs(report::Plot& plot, const Outcomes& outcomes);

// Those with equal keys together, in the order in which the keys first come.
template <typename Key>
std::vector<Outcomes> grouped_by(const Outcomes& outcomes, const Key& key_of) {
  std::vector<Outcomes> groups;
  std::map<decltype(key_of(*outcomes[0])), std::size_t> places;
  for (const Outcome* outcome : outcomes) {
    const std::size_t place = places.emplace(key_of(*outcome), places.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(outcome);
  }
  return groups;
}

// Of these, the one whose timeline shows the most.
Configuration best_for_a_timeline(const std::vector<Configuration>& configurations);

// A row for each node, from the first outcome that has kept a run. Saved rows have no
// timeline, so without one it is the plot that their run left.
report::Block timeline_of(const std::vector<Outcome>& outcomes, std::string name);

}  // namespace counterchain
