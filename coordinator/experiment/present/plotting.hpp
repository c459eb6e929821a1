#pragma once

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/report/plot.hpp"

namespace counterchain {

inline report::Point point_at(double x, const Estimate& y) { return {x, y.value, y.low, y.high}; }

// Puts ticks at the x values, and makes an axis logarithmic if its values spread widely. One of
// percentages stays linear.
void fit_axes(report::Plot& plot, std::string (*tick_label)(double x));

std::string whole_number(double x);

// Adds the speed-up of work that divides perfectly, to a plot whose x is the nodes.
void add_ideal_speedup(report::Plot& plot, unsigned baseline_nodes);

// Says so under the title if any of the outcomes behind the plot was oversubscribed or busy.
void note_spoiled_runs(report::Plot& plot, const std::vector<const Outcome*>& outcomes);

}  // namespace counterchain
