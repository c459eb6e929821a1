#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace counterchain::report {

struct Point {
  double x = 0;
  double y = 0;
  // The ends of an error bar. There is none if they are equal, or one is not finite.
  double low = 0;
  double high = 0;

  bool has_bar() const { return low != high && std::isfinite(low) && std::isfinite(high); }
};

// The colour for a line that is no result.
inline constexpr std::size_t grey = 7;
inline constexpr double span_height = 0.26;

struct Series {
  // In the legend, unless it is empty.
  std::string name;
  std::vector<Point> points{};
  // For a reference, such as a paper's figures or an ideal.
  bool dashed = false;
  // Series of one number share a colour. By default each has its own.
  std::optional<std::size_t> colour{};
  // A paper's printed points: large open markers, on top of the rest.
  bool reported = false;
};

struct Tick {
  double at = 0;
  std::string label;
};

struct Axis {
  // With its unit.
  std::string label;
  bool logarithmic = false;
  // Round numbers by default. Those whose labels would collide are left out.
  std::vector<Tick> ticks{};
  // By default the data decide, but lines and bars stand on a y of zero.
  std::optional<double> least{};
  std::optional<double> most{};
};

struct Plot {
  // The bars of several series stand side by side, so their x values should be 1 apart.
  // A span is a box at a point's y, which reaches along x from its `low` to its `high`.
  enum class Kind { lines, bars, scatter, spans };

  // Names its files.
  std::string name;
  std::string title;
  Kind kind = Kind::lines;
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
  // Lines under the title.
  std::vector<std::string> notes{};
};

// Letters, digits and dashes.
std::string file_stem(std::string_view name);

// Holds the data, and writes <file_stem(plot.name)>.svg and .pdf into the directory where it is
// run. The PDF is as wide as a journal's column, and can be read in grey.
std::string gnuplot_script(const Plot& plot);

}  // namespace counterchain::report
