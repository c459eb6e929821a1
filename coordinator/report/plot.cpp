#include "coordinator/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/letters.hpp"
#include "coordinator/report/plot_layout.hpp"
#include "coordinator/report/plot_style.hpp"

namespace counterchain::report {
namespace {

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

std::string position(const Layout& layout, const Place& place) {
  return fmt::format("at screen {:.4f},{:.4f}", place.x / layout.width,
                     1 - place.y / layout.height);
}

std::string layout_settings(const Layout& layout) {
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

std::string picture(const Plot& plot, const Layout& layout, const Pen& pen,
                    std::string_view extension) {
  std::vector<std::string> drawings;
  for (const bool on_top : {false, true}) {
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
      if (plot.series[index].reported != on_top) {
        continue;
      }
      const Label& name = layout.legend[index];
      drawings.push_back(drawing_of(plot, index, pen,
                                    name.text.empty()
                                        ? KeyEntry{}
                                        : KeyEntry{literal(name.text), position(layout, name.at)}));
    }
  }
  return fmt::format(
      "set output '{0}.{1}'\nset border 3 lw {2}\nset grid lt 1 lw {2} lc rgb '#e8e8e8'\n{3}"
      "plot {4}\n",
      file_stem(plot.name), extension, pen.line, layout_settings(layout),
      fmt::join(drawings, ", \\\n  "));
}

std::string svg_commands(const Plot& plot) {
  constexpr double width = 760;
  constexpr double em = 16;
  const Layout layout = lay_out(plot, width / em);
  return fmt::format(
             "\nset terminal svg size {},{:.0f} dynamic noenhanced font 'sans-serif,{}' "
             "background 'white'\n",
             width, em * layout.height, em) +
         picture(plot, layout, {}, "svg");
}

std::string pdf_commands(const Plot& plot) {
  constexpr double inches = 3.5;
  constexpr double points_per_inch = 72;
  constexpr double em = 7;
  const Layout layout = lay_out(plot, inches * points_per_inch / em);
  // Cairo's text is sized for 96 dots to the inch, which the font scale undoes.
  return fmt::format(
             "\nset terminal pdfcairo size {}in,{:.3f}in noenhanced font 'sans-serif,{}' "
             "fontscale 0.75\n",
             inches, em * layout.height / points_per_inch, em) +
         picture(plot, layout, {.line = 0.9, .marker = 0.6, .for_print = true}, "pdf");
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
