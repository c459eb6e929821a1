#include "coordinator/research/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "common/base/letters.hpp"
#include "coordinator/research/report/plot_layout.hpp"

namespace counterchain::report {
namespace {

// How one of gnuplot's terminals is to draw.
struct Pen {
  std::string_view extension;
  // Times a line's width and a marker's size on the screen.
  double line = 1;
  double marker = 1;
  // Boxes must then differ by more than colour.
  bool for_print = false;
};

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

// A series is drawn in several passes.
struct Pass {
  std::string columns;
  std::string style;
  std::string_view colour;
  // It is part of the series' sample in the legend.
  bool in_key = true;
};

std::vector<Pass> reported_passes(Plot::Kind kind, const std::string& columns, std::size_t look,
                                  const Pen& pen) {
  const Marker marker = markers.at(look % markers.size());
  const double size = 1.7 * pen.marker;
  std::vector<Pass> passes;
  if (kind == Plot::Kind::lines) {
    passes = {
        {columns, fmt::format("lines lw {:.2f} dt 2", 0.8 * pen.line), colour_of(look), false}};
  } else if (kind == Plot::Kind::bars) {
    // It could not be seen on a bar of its own colour.
    passes = {
        {columns, fmt::format("points pt {} ps {:.2f}", marker.filled, size), "white", false}};
  }
  // An SVG's markers ignore the width of the line, so they are made bold from several sizes.
  for (int ring = 0; ring < (pen.for_print ? 1 : 3); ++ring) {
    passes.push_back({columns,
                      fmt::format("points pt {} ps {:.2f} lw {:.2f}", marker.open,
                                  size - 0.17 * ring, 2.6 * pen.line),
                      colour_of(look)});
  }
  return passes;
}

std::vector<Pass> passes_of(const Plot& plot, std::size_t index, const Pen& pen) {
  const Series& series = plot.series[index];
  const std::size_t look = look_of(plot, index);
  const std::optional<Slot> slot = slot_of(plot, index);
  const bool among_bars = plot.kind == Plot::Kind::bars && slot;
  const double bar_width = among_bars ? 0.8 / static_cast<double>(slot->count) : 0;
  const std::string x =
      among_bars
          ? fmt::format("($1{:+.4f})", bar_width * (static_cast<double>(slot->number) + 0.5) - 0.4)
          : "1";
  std::vector<Pass> passes;
  if (series.reported) {
    passes = reported_passes(plot.kind, x + ":2", look, pen);
  } else if (plot.kind == Plot::Kind::spans) {
    passes = {{fmt::format("1:2:3:4:($2-{0}):($2+{0})", span_height / 2),
               "boxxyerror " + fill_of(series, *slot, pen, 0.6), colour_of(look)}};
  } else if (among_bars) {
    passes = {{fmt::format("{}:2:({:.4f})", x, bar_width),
               "boxes " + fill_of(series, *slot, pen, 1), colour_of(look)}};
  } else {
    passes = {{"1:2", marks_of(plot, index, pen), colour_of(look)}};
  }
  if (plot.kind != Plot::Kind::spans && std::ranges::any_of(series.points, &Point::has_bar)) {
    // Gnuplot 5.4's own error bars blank out what lies around each point.
    passes.push_back({x + ":3:(0):($4-$3)",
                      fmt::format("vectors heads size screen 0.005,90 fixed lw {:.2f}", pen.line),
                      among_bars ? "black" : colour_of(look), false});
  }
  return passes;
}

// Between single quotes gnuplot substitutes nothing. A tick's label is also a format.
std::string literal(std::string_view text, bool is_format = false) {
  std::string result = "'";
  for (const char letter : plain_text(text)) {
    // A typographic apostrophe leaves no quote for gnuplot's scanners to disagree about.
    if (letter == '\'') {
      result += "’";
    } else {
      result.append(is_format && letter == '%' ? 2 : 1, letter);
    }
  }
  return result + "'";
}

std::string data_block(const Plot& plot, std::size_t index) {
  std::string text = fmt::format("$series{} << END\n", index);
  for (const Point& point : plot.series[index].points) {
    if (!std::isfinite(point.x) || !std::isfinite(point.y)) {
      continue;
    }
    // A logarithmic axis has no place for an end at or below zero.
    const bool off_scale = plot.kind != Plot::Kind::spans && plot.y.logarithmic && point.low <= 0;
    text += fmt::format("{:.9g} {:.6g}", point.x, point.y);
    if (point.has_bar()) {
      text += fmt::format(" {:.6g} {:.6g}", off_scale ? point.y * 1e-9 : point.low, point.high);
    }
    text += '\n';
  }
  return text + "END\n";
}

std::string range_settings(char name, const Scale& scale) {
  return fmt::format("{}set {}range [{:.12g}:{:.12g}]\n",
                     scale.logarithmic ? fmt::format("set logscale {}\n", name) : "", name,
                     scale.from, scale.to);
}

std::string tick_settings(char name, const std::vector<Tick>& ticks) {
  std::vector<std::string> items;
  items.reserve(ticks.size());
  for (const Tick& tick : ticks) {
    items.push_back(fmt::format("{} {:.12g}", literal(tick.label, true), tick.at));
  }
  return items.empty() ? fmt::format("unset {}tics\n", name)
                       : fmt::format("set {}tics nomirror out scale 0.5 offset 0,{} ({})\n", name,
                                     name == 'x' ? 0.4 : 0, fmt::join(items, ", "));
}

std::string position(const PlotLayout& layout, const Place& place) {
  return fmt::format("at screen {:.4f},{:.4f}", place.x / layout.width,
                     1 - place.y / layout.height);
}

std::string layout_settings(const PlotLayout& layout) {
  std::string text = fmt::format(
      "set lmargin at screen {:.4f}\nset rmargin at screen {:.4f}\n"
      "set tmargin at screen {:.4f}\nset bmargin at screen {:.4f}\nunset label\n",
      layout.top_left.x / layout.width, layout.bottom_right.x / layout.width,
      1 - layout.top_left.y / layout.height, 1 - layout.bottom_right.y / layout.height);
  for (const Label& label : layout.labels) {
    text += fmt::format("set label {} {} {}{}\n", literal(label.text), position(layout, label.at),
                        label.setting == Label::Setting::flush_left ? "left" : "center",
                        label.setting == Label::Setting::upright ? " rotate by 90" : "");
  }
  return text + tick_settings('x', layout.x_ticks) + tick_settings('y', layout.y_ticks);
}

std::string picture(const Plot& plot, const PlotLayout& layout, const Pen& pen) {
  std::vector<std::size_t> order(plot.series.size());
  std::iota(order.begin(), order.end(), 0);
  // A paper's points go on top.
  std::ranges::stable_partition(order, [&](std::size_t i) { return !plot.series[i].reported; });
  std::vector<std::string> drawings;
  for (const std::size_t index : order) {
    Label name = layout.legend[index];
    for (const Pass& pass : passes_of(plot, index, pen)) {
      // The first pass in the legend brings the name.
      const std::string title =
          pass.in_key && !name.text.empty()
              ? fmt::format("title {} {}", literal(std::exchange(name.text, " ")),
                            position(layout, name.at))
              : "notitle";
      drawings.push_back(fmt::format("$series{} using {} with {} lc rgb '{}' {}", index,
                                     pass.columns, pass.style, pass.colour, title));
    }
  }
  return fmt::format(
      "set output '{0}.{1}'\nset border 3 lw {2}\nset grid lt 1 lw {2} lc rgb '#e8e8e8'\n{3}"
      "plot {4}\n",
      file_stem(plot.name), pen.extension, pen.line, layout_settings(layout),
      fmt::join(drawings, ", \\\n  "));
}

std::string svg_commands(const Plot& plot) {
  constexpr double width = 760;
  constexpr double em = 16;
  const PlotLayout layout = lay_out(plot, width / em);
  return fmt::format(
             "\nset terminal svg size {},{:.0f} dynamic noenhanced font 'sans-serif,{}' "
             "background 'white'\n",
             width, em * layout.height, em) +
         picture(plot, layout, {"svg"});
}

std::string pdf_commands(const Plot& plot) {
  constexpr double inches = 3.5;
  constexpr double points_per_inch = 72;
  constexpr double em = 7;
  const PlotLayout layout = lay_out(plot, inches * points_per_inch / em);
  // Cairo's text is sized for 96 dots to the inch, which the font scale undoes.
  return fmt::format(
             "\nset terminal pdfcairo size {}in,{:.3f}in noenhanced font 'sans-serif,{}' "
             "fontscale 0.75\n",
             inches, em * layout.height / points_per_inch, em) +
         picture(plot, layout, {.extension = "pdf", .line = 0.9, .marker = 0.6, .for_print = true});
}

}  // namespace

std::string file_stem(std::string_view name) {
  std::string stem(name);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return letter > 0x7f || std::isalnum(letter) == 0; }, '-');
  return stem;
}

std::string gnuplot_script(const Plot& plot) {
  std::string script = "set encoding utf8\nset key Left reverse samplen 2.5\n";
  script += range_settings('x', x_scale(plot)) + range_settings('y', y_scale(plot));
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    script += data_block(plot, index);
  }
  return script + svg_commands(plot) + pdf_commands(plot);
}

}  // namespace counterchain::report
