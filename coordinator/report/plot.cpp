#include "coordinator/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "coordinator/report/table.hpp"

namespace counterchain::report {
namespace {

// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                             "#e69f00", "#56b4e9", "#000000", "#999999"};
constexpr std::array markers{7, 5, 9, 13, 11, 6, 4, 8, 12};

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

std::string axis_settings(char name, const Axis& axis, std::optional<double> default_least) {
  const auto bound = [](std::optional<double> value) {
    return value ? fmt::format("{}", *value) : "*";
  };
  std::string text = fmt::format("set {}label {}\n", name, literal(axis.label));
  if (axis.logarithmic) {
    text += fmt::format("set logscale {0}\nset format {0} '%.10g'\n", name);
    default_least.reset();
  }
  text += fmt::format("set {}range [{}:{}]\n", name, bound(axis.least ? axis.least : default_least),
                      bound(axis.most));
  std::vector<std::string> ticks;
  ticks.reserve(axis.ticks.size());
  for (const Tick& tick : axis.ticks) {
    ticks.push_back(fmt::format("{} {}", literal(tick.label, true), tick.at));
  }
  if (!ticks.empty()) {
    text += fmt::format("set {0}tics ({1})\nunset m{0}tics\n", name, fmt::join(ticks, ", "));
  }
  return text;
}

std::string data_block(const Series& series, std::size_t index) {
  std::string text = fmt::format("$series{} << END\n", index);
  for (const Point& point : series.points) {
    const bool has_bar = point.low != point.high;
    if (std::isfinite(point.x) && std::isfinite(point.y)) {
      text += fmt::format("{:.9g} {:.6g}{}\n", point.x, point.y,
                          has_bar ? fmt::format(" {:.6g} {:.6g}", point.low, point.high) : "");
    }
  }
  return text + "END\n";
}

std::string drawing(const Plot& plot, std::size_t index) {
  const Series& series = plot.series[index];
  const std::size_t look = series.colour.value_or(index);
  std::string colour = colours.at(look % colours.size());
  if (plot.kind == Plot::Kind::spans) {
    return fmt::format(
        "$series{0} using 1:2:3:4:($2-{1}):($2+{1}) with boxxyerror fill solid 0.6 border lw 0.7 "
        "lc rgb '{2}' title {3}",
        index, span_height / 2, colour, literal(series.name));
  }
  std::string x = "1";
  std::string style;
  if (plot.kind == Plot::Kind::bars) {
    const auto count = static_cast<double>(plot.series.size());
    x = fmt::format("($1{:+.4f})", 0.8 * ((static_cast<double>(index) + 0.5) / count - 0.5));
    style = fmt::format("boxes fill solid {} noborder", series.dashed ? 0.4 : 1.0);
  } else if (plot.kind == Plot::Kind::scatter) {
    style = fmt::format("points pt 7 ps {}", series.points.size() > 200 ? 0.25 : 0.7);
  } else if (series.points.size() > 40) {
    style = fmt::format("lines lw 1.5 dt {}", series.dashed ? 2 : 1);
  } else {
    style = fmt::format("linespoints lw 2 dt {} pt {} ps {}", series.dashed ? 2 : 1,
                        markers.at(look % markers.size()), series.dashed ? 0.4 : 0.7);
  }
  std::string text = fmt::format("$series{} using {}:2 with {} lc rgb '{}' title {}", index, x,
                                 style, colour, literal(series.name));
  if (std::ranges::any_of(series.points, [](const Point& at) { return at.low != at.high; })) {
    // Gnuplot 5.4's own error bars blank out what lies around each point.
    text += fmt::format(
        ", \\\n  $series{} using {}:3:(0):($4-$3) with vectors "
        "heads size screen 0.005,90 fixed lc rgb '{}' notitle",
        index, x, plot.kind == Plot::Kind::bars ? "black" : colour);
  }
  return text;
}

}  // namespace

std::string file_stem(std::string_view name) {
  std::string stem(name);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return letter > 0x7f || std::isalnum(letter) == 0; }, '-');
  return stem;
}

std::string gnuplot_script(const Plot& plot) {
  constexpr std::size_t legend_letters = 84;
  constexpr std::size_t sample_letters = 9;
  std::size_t named = 0;
  std::size_t longest = 0;
  bool negative = false;
  std::string data;
  std::vector<std::string> drawings;
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const Series& series = plot.series[index];
    named += series.name.empty() ? 0 : 1;
    longest = std::max(longest, series.name.size());
    negative |= std::ranges::any_of(series.points, [](const Point& at) { return at.y < 0; });
    data += data_block(series, index);
    drawings.push_back(drawing(plot, index));
  }
  // The legend goes below, and the picture grows to hold it.
  const std::size_t columns = std::max<std::size_t>(1, legend_letters / (longest + sample_letters));
  const std::size_t legend_rows = (named + columns - 1) / columns;
  std::string title = literal(plot.title);
  for (const std::string& note : plot.notes) {
    title += R"( . "\n" . )" + literal(note);
  }
  std::string script = fmt::format(
      "set encoding utf8\n"
      "set terminal svg size 760,{} dynamic noenhanced font 'sans-serif,16' background 'white'\n"
      "set output '{}.svg'\n"
      "set title {}\n"
      "set key below Left reverse samplen 2.5 height 0.4 maxcols {}\n"
      "set xlabel offset 0, 0.6\n"
      "set border 3\nset tics nomirror out scale 0.5\nset grid lt 1 lc rgb '#e8e8e8'\n"
      "set boxwidth {:.4f}\nset offsets graph 0.03, graph 0.03, 0, 0\n",
      460 + 24 * (legend_rows + plot.notes.size()), file_stem(plot.name), title, columns,
      0.8 / static_cast<double>(std::max<std::size_t>(1, plot.series.size())));
  const bool from_zero = plot.kind != Plot::Kind::scatter && !negative;
  script += axis_settings('x', plot.x, std::nullopt);
  script += axis_settings('y', plot.y, from_zero ? std::optional(0.0) : std::nullopt);
  return fmt::format("{}{}plot {}\n", script, data, fmt::join(drawings, ", \\\n  "));
}

}  // namespace counterchain::report
