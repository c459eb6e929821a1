#pragma once

#include "coordinator/report/plot.hpp"

namespace counterchain::report {

// How one of gnuplot's terminals is to draw.
struct Pen {
  // Times a line's width and a marker's size on the screen.
  double line = 1;
  double marker = 1;
  // Boxes must then differ by more than colour.
  bool for_print = false;
};

// In gnuplot's words. Empty for a series that is not in the legend.
struct KeyEntry {
  std::string name{};
  std::string position{};
};

// The part of a `plot` command that draws $series<index>, with any error bars.
std::string drawing_of(const Plot& plot, std::size_t index, const Pen& pen, const KeyEntry& entry);

}  // namespace counterchain::report
