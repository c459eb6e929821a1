#include "coordinator/report/plot_style.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace counterchain::report {
namespace {

// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#000000", "#999999"};

// Gnuplot's numbers for one shape.
struct Marker {
  int filled;
  int open;
};
constexpr std::array<Marker, 9> markers{
    {{7, 6}, {5, 4}, {9, 8}, {13, 12}, {11, 10}, {15, 14}, {3, 3}, {1, 1}, {2, 2}}};
// For when the markers have run out.
constexpr std::array dashes{1, 4, 5};
constexpr std::array patterns{3, 4, 1, 5, 2, 6, 7, 0};
// Boxes are too thin for a pattern when they are this many.
constexpr std::size_t crowd = 200;

std::string_view colour_of(std::size_t look) { return colours.at(look % colours.size()); }

std::size_t look_of(const Plot& plot, std::size_t index) {
  return plot.series[index].colour.value_or(index);
}

struct Slot {
  std::size_t number = 0;
  std::size_t count = 0;
};

// Among the series that are drawn as boxes. A reported one has that of the first in its colour.
std::optional<Slot> slot_of(const Plot& plot, std::size_t index) {
  std::optional<std::size_t> number;
  std::size_t count = 0;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    if (plot.series[i].reported) {
      continue;
    }
    if (i == index || (!number && look_of(plot, i) == look_of(plot, index))) {
      number = count;
    }
    ++count;
  }
  return number ? std::optional(Slot{*number, count}) : std::nullopt;
}

std::string fill_of(const Series& series, const Slot& slot, const Pen& pen, double on_screen) {
  constexpr std::array densities{0.3, 1.0, 0.65};
  const int pattern = patterns.at(slot.number % patterns.size());
  std::string fill = fmt::format("solid {}", series.dashed ? 0.3 : on_screen);
  if (pen.for_print && series.points.size() > crowd && slot.count > 1) {
    fill = fmt::format("solid {}", densities.at(slot.number % densities.size()));
  } else if (pen.for_print && pattern != patterns[0]) {
    fill = fmt::format("pattern {}", pattern);
  }
  return fmt::format("fill {} border lw {:.2f} dt {}", fill, 0.8 * pen.line, series.dashed ? 2 : 1);
}

std::string marks_of(const Plot& plot, std::size_t index, const Pen& pen) {
  const Series& series = plot.series[index];
  const std::size_t look = look_of(plot, index);
  const Marker marker = markers.at(look % markers.size());
  const std::size_t count = series.points.size();
  if (plot.kind == Plot::Kind::scatter) {
    // Too small to show a shape, they can still be full or hollow.
    return count > crowd ? fmt::format("points pt {} ps {:.2f} lw {:.2f}",
                                       look % 2 == 0 ? marker.filled : marker.open,
                                       (look % 2 == 0 ? 0.25 : 0.45) * pen.marker, 0.7 * pen.line)
                         : fmt::format("points pt {} ps {:.2f}", marker.filled, 0.8 * pen.marker);
  }
  constexpr std::size_t most_marked = 40;
  return fmt::format("linespoints lw {:.2f} dt {} pt {} ps {:.2f} pointinterval {}",
                     (series.dashed || count > most_marked ? 1.5 : 2) * pen.line,
                     series.dashed ? 2 : dashes.at(look / markers.size() % dashes.size()),
                     marker.filled, (series.dashed ? 0.55 : 0.85) * pen.marker,
                     count > most_marked ? count / 10 : 1);
}

// One series, drawn in several passes.
class Passes {
 public:
  Passes(std::size_t index, KeyEntry entry) : index_(index), entry_(std::move(entry)) {}

  void add(std::string_view columns, std::string_view style, std::string_view colour) {
    add(columns, style, colour, "notitle");
  }
  // These make up its sample in the legend. The first brings the name.
  void add_to_key(std::string_view columns, std::string_view style, std::string_view colour) {
    add(columns, style, colour,
        entry_.name.empty() ? "notitle" : fmt::format("title {} {}", entry_.name, entry_.position));
    entry_.name = entry_.name.empty() ? "" : "' '";
  }
  std::string text() const { return fmt::format("{}", fmt::join(passes_, ", \\\n  ")); }

 private:
  void add(std::string_view columns, std::string_view style, std::string_view colour,
           std::string_view title) {
    passes_.push_back(fmt::format("$series{} using {} with {} lc rgb '{}' {}", index_, columns,
                                  style, colour, title));
  }

  std::size_t index_;
  KeyEntry entry_;
  std::vector<std::string> passes_;
};

void add_reported(Passes& passes, Plot::Kind kind, const std::string& columns, std::size_t look,
                  const Pen& pen) {
  const Marker marker = markers.at(look % markers.size());
  const double size = 1.7 * pen.marker;
  if (kind == Plot::Kind::lines) {
    passes.add(columns, fmt::format("lines lw {:.2f} dt 2", 0.8 * pen.line), colour_of(look));
  } else if (kind == Plot::Kind::bars) {
    // It could not be seen on a bar of its own colour.
    passes.add(columns, fmt::format("points pt {} ps {:.2f}", marker.filled, size), "white");
  }
  // An SVG's markers ignore the width of the line, so they are made bold from several sizes.
  for (int ring = 0; ring < (pen.for_print ? 1 : 3); ++ring) {
    passes.add_to_key(columns,
                      fmt::format("points pt {} ps {:.2f} lw {:.2f}", marker.open,
                                  size - 0.17 * ring, 2.6 * pen.line),
                      colour_of(look));
  }
}

}  // namespace

std::string drawing_of(const Plot& plot, std::size_t index, const Pen& pen, const KeyEntry& entry) {
  const Series& series = plot.series[index];
  const std::size_t look = look_of(plot, index);
  const std::optional<Slot> slot = slot_of(plot, index);
  const bool among_bars = plot.kind == Plot::Kind::bars && slot;
  const double bar_width = among_bars ? 0.8 / static_cast<double>(slot->count) : 0;
  const std::string x =
      among_bars
          ? fmt::format("($1{:+.4f})", bar_width * (static_cast<double>(slot->number) + 0.5) - 0.4)
          : "1";
  Passes passes(index, entry);
  if (series.reported) {
    add_reported(passes, plot.kind, x + ":2", look, pen);
  } else if (plot.kind == Plot::Kind::spans) {
    passes.add_to_key(fmt::format("1:2:3:4:($2-{0}):($2+{0})", span_height / 2),
                      "boxxyerror " + fill_of(series, *slot, pen, 0.6), colour_of(look));
  } else if (among_bars) {
    passes.add_to_key(fmt::format("{}:2:({:.4f})", x, bar_width),
                      "boxes " + fill_of(series, *slot, pen, 1), colour_of(look));
  } else {
    passes.add_to_key("1:2", marks_of(plot, index, pen), colour_of(look));
  }
  if (plot.kind != Plot::Kind::spans && std::ranges::any_of(series.points, &Point::has_bar)) {
    // Gnuplot 5.4's own error bars blank out what lies around each point.
    passes.add(x + ":3:(0):($4-$3)",
               fmt::format("vectors heads size screen 0.005,90 fixed lw {:.2f}", pen.line),
               among_bars ? "black" : colour_of(look));
  }
  return passes.text();
}

}  // namespace counterchain::report
