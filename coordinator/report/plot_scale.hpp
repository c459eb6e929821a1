#pragma once

#include "coordinator/report/plot.hpp"

namespace counterchain::report {

// An axis whose ends are settled. It runs backwards if `from` is the greater.
struct Scale {
  double from = 0;
  double to = 1;
  bool logarithmic = false;

  // From 0 at one end to 1 at the other.
  double fraction_at(double value) const;
};

Scale x_scale(const Plot& plot);
Scale y_scale(const Plot& plot);

enum class Direction { across, up };

// As many of the given ticks, or else of round numbers, as can be read along that many ems.
std::vector<Tick> legible_ticks(const std::vector<Tick>& given, const Scale& scale,
                                Direction direction, double ems);

}  // namespace counterchain::report
