#pragma once

#include "coordinator/experiment/estimate.hpp"
#include "coordinator/report/plot.hpp"

namespace counterchain {

inline report::Point point_at(double x, const Estimate& y) { return {x, y.value, y.low, y.high}; }

// Puts ticks at the x values, and makes an axis logarithmic if its values spread widely.
void fit_axes(report::Plot& plot, std::string (*tick_label)(double x));

std::string whole_number(double x);

}  // namespace counterchain
