#pragma once

#include "coordinator/research/report/plot.hpp"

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

struct PlotLayout {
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

PlotLayout lay_out(const Plot& plot, double width);

}  // namespace counterchain::report
