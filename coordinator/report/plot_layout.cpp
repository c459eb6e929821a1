#include "coordinator/report/plot_layout.hpp"

#include <algorithm>

#include "coordinator/report/typesetting.hpp"

namespace counterchain::report {
namespace {

constexpr double line_height = 1.3;
constexpr double edge = 0.4;

// Adds them at the bottom.
void add_lines(Layout& layout, std::string_view text, double centre) {
  const double room = 2 * (std::min(centre, layout.width - centre) - edge);
  for (std::string& line : lines_within(text, room)) {
    layout.labels.push_back({std::move(line), {centre, layout.height + line_height / 2}});
    layout.height += line_height;
  }
}

// Returns the width that its label and ticks take.
double add_y_axis(Layout& layout, const Plot& plot, double height) {
  double left = edge;
  for (std::string& line : lines_within(plot.y.label, height)) {
    layout.labels.push_back({std::move(line),
                             {left + line_height / 2, layout.height + height / 2},
                             Label::Setting::upright});
    left += line_height;
  }
  layout.y_ticks = legible_ticks(plot.y.ticks, y_scale(plot), Direction::up, height);
  double widest = 0;
  for (Tick& tick : layout.y_ticks) {
    const std::vector<std::string> lines = lines_within(tick.label, 0.4 * layout.width);
    if (lines.size() > 1) {
      tick.label = lines[0] + "…";
    }
    widest = std::max(widest, ems_of(tick.label));
  }
  return left + widest + 1.3;
}

// Narrows the data's area until the outer labels stay in the picture.
void add_x_ticks(Layout& layout, const Plot& plot) {
  const Scale scale = x_scale(plot);
  double& left = layout.top_left.x;
  double& right = layout.bottom_right.x;
  const auto choose = [&] {
    layout.x_ticks = legible_ticks(plot.x.ticks, scale, Direction::across, right - left);
  };
  choose();
  const double length = right - left;
  const double most_given_up = length / 4;
  double at_left = 0;
  double at_right = 0;
  for (const Tick& tick : layout.x_ticks) {
    const double centre = left + length * scale.fraction_at(tick.at);
    const double reach = ems_of(tick.label) / 2 + edge;
    at_left = std::max(at_left, reach - centre);
    at_right = std::max(at_right, centre + reach - layout.width);
  }
  left += std::min(at_left, most_given_up);
  right -= std::min(at_right, most_given_up);
  choose();
}

void add_legend(Layout& layout, const Plot& plot) {
  constexpr double sample_width = 3.8;
  // The paper's markers are taller than a line.
  constexpr double row_gap = 0.15;
  const double room = layout.width - 2 * edge;
  double widest = 0;
  std::size_t named = 0;
  for (const Series& series : plot.series) {
    widest = std::max(widest, ems_of(series.name));
    named += series.name.empty() ? 0 : 1;
  }
  const double entry_width = std::min(room, sample_width + widest + 0.5);
  const std::size_t columns = std::min(named, static_cast<std::size_t>(room / entry_width));
  const double left = (layout.width - static_cast<double>(columns) * entry_width) / 2;
  std::size_t entries = 0;
  double top = 0;
  for (const Series& series : plot.series) {
    const std::vector<std::string> lines = lines_within(series.name, entry_width - sample_width);
    Label& first = layout.legend.emplace_back();
    if (lines.empty()) {
      continue;
    }
    const std::size_t column = entries++ % columns;
    top = column == 0 ? layout.height + row_gap : top;
    Place at{left + static_cast<double>(column) * entry_width + sample_width,
             top + line_height / 2};
    first = {lines[0], at, Label::Setting::flush_left};
    for (std::size_t i = 1; i < lines.size(); ++i) {
      at.y += line_height;
      layout.labels.push_back({lines[i], at, Label::Setting::flush_left});
    }
    layout.height = std::max(layout.height, at.y + line_height / 2);
  }
}

}  // namespace

Layout lay_out(const Plot& plot, double width) {
  Layout layout{.width = width, .height = edge};
  add_lines(layout, plot.title, width / 2);
  for (const std::string& note : plot.notes) {
    add_lines(layout, note, width / 2);
  }
  layout.height += 0.6;

  // Every row of spans needs its name.
  const std::size_t rows = plot.kind == Plot::Kind::spans ? plot.y.ticks.size() : 0;
  const double height = std::max(9 + width / 4, 1.5 * static_cast<double>(rows));
  layout.top_left = {add_y_axis(layout, plot, height), layout.height};
  layout.height += height;
  layout.bottom_right = {width - 2 * edge, layout.height};
  add_x_ticks(layout, plot);
  layout.height += 2;

  add_lines(layout, plot.x.label, (layout.top_left.x + layout.bottom_right.x) / 2);
  layout.height += 0.2;
  add_legend(layout, plot);
  layout.height += edge;
  return layout;
}

}  // namespace counterchain::report
