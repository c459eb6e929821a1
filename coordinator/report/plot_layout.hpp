#pragma once

#include "coordinator/report/plot_scale.hpp"

namespace counterchain::report {

// Gnuplot neither wraps text nor measures it, so a plot is laid out here. Lengths are in ems, from
// the top left corner.

struct Place {
  double x = 0;
  double y = 0;
};

struct Label {
  enum class Setting { centred, flush_left, upright };

  std::string text;
  Place at;
  Setting setting = Setting::centred;
};

struct Layout {
  double width = 0;
  double height = 0;
  // The corners of the area with the data.
  Place top_left{};
  Place bottom_right{};
  std::vector<Tick> x_ticks{};
  std::vector<Tick> y_ticks{};
  // Each is one line: of the title, a note, an axis's label or a long name in the legend.
  std::vector<Label> labels{};
  // For each series, the first line of its name, to the right of its sample. It may be empty.
  std::vector<Label> legend{};
};

Layout lay_out(const Plot& plot, double width);

}  // namespace counterchain::report
