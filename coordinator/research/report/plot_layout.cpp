#include "coordinator/research/report/plot_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/research/report/table.hpp"

namespace counterchain::report {
namespace {

constexpr double line_height = 1.3;
constexpr double edge = 0.4;

// `margin` keeps the markers clear of the ends, as a fraction of the axis.
Scale scale_for(const Axis& axis, std::vector<double> values, double margin, bool from_zero) {
  const auto place = [&](double value) { return axis.logarithmic ? std::log(value) : value; };
  const auto value_at = [&](double at) { return axis.logarithmic ? std::exp(at) : at; };
  const auto is_usable = [&](std::optional<double> value) {
    return value && std::isfinite(place(*value));
  };
  std::erase_if(values, [&](double value) { return !is_usable(value); });
  from_zero = from_zero && !axis.logarithmic;
  if (values.empty()) {
    values.push_back(1);
  }
  if (from_zero) {
    values.push_back(0);
  }
  for (const std::optional<double>& end : {axis.least, axis.most}) {
    if (is_usable(end)) {
      values.push_back(*end);
    }
  }
  const auto [least, most] = std::ranges::minmax(values);
  const double extent = place(most) - place(least);
  const double size = axis.logarithmic || most == 0 ? 1 : std::abs(most);
  const double padding = extent > 1e-6 * size ? margin * extent : size / 2;
  Scale scale{from_zero ? 0 : value_at(place(least) - padding), value_at(place(most) + padding),
              axis.logarithmic};
  scale.from = is_usable(axis.least) ? *axis.least : scale.from;
  scale.to = is_usable(axis.most) && *axis.most != scale.from ? *axis.most : scale.to;
  return scale;
}

Tick tick_at(double value) { return {value, fmt::format("{:.10g}", value)}; }

std::vector<Tick> multiples_of(double step, double least, double most) {
  // Far from zero, a step may be too small to count with.
  constexpr int most_ticks = 50;
  std::vector<Tick> ticks;
  const double first = std::ceil(least / step - 1e-9);
  for (int i = 0; i < most_ticks && first + i <= most / step + 1e-9; ++i) {
    ticks.push_back(tick_at((first + i) * step));
  }
  return ticks;
}

std::vector<Tick> decades(std::initializer_list<double> factors, int stride, double least,
                          double most) {
  std::vector<Tick> ticks;
  for (int power = -300; power <= 300; power += stride) {
    for (const double factor : factors) {
      const double value = factor * std::pow(10, power);
      if (value >= least * (1 - 1e-9) && value <= most * (1 + 1e-9)) {
        ticks.push_back(tick_at(value));
      }
    }
  }
  return ticks;
}

// The densest first.
std::vector<std::vector<Tick>> round_ticks(const Scale& scale) {
  const auto [least, most] = std::minmax(scale.from, scale.to);
  std::vector<std::vector<Tick>> choices;
  if (scale.logarithmic && most > 8 * least) {
    choices.push_back(decades({1, 2, 5}, 1, least, most));
    choices.push_back(decades({1, 3}, 1, least, most));
    for (const int stride : {1, 2, 3, 10}) {
      choices.push_back(decades({1}, stride, least, most));
    }
    return choices;
  }
  const double unit = std::pow(10, std::floor(std::log10(most - least)) - 1);
  for (const double factor : {2, 5, 10, 20, 50}) {
    choices.push_back(multiples_of(factor * unit, least, most));
  }
  return choices;
}

// Adds them at the bottom.
void add_lines(PlotLayout& layout, std::string_view text, double centre) {
  const double room = 2 * (std::min(centre, layout.width - centre) - edge);
  for (std::string& line : lines_within(text, room)) {
    layout.labels.push_back({std::move(line), {centre, layout.height + line_height / 2}});
    layout.height += line_height;
  }
}

// Returns the width that its label and ticks take.
double add_y_axis(PlotLayout& layout, const Plot& plot, double height) {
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
void add_x_ticks(PlotLayout& layout, const Plot& plot) {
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

void add_legend(PlotLayout& layout, const Plot& plot) {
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

double Scale::fraction_at(double value) const {
  return logarithmic ? std::log(value / from) / std::log(to / from) : (value - from) / (to - from);
}

Scale x_scale(const Plot& plot) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const Point& point : series.points) {
      if (plot.kind == Plot::Kind::spans && !series.reported) {
        values.insert(values.end(), {point.low, point.high});
      } else if (plot.kind == Plot::Kind::bars) {
        values.insert(values.end(), {point.x - 0.4, point.x + 0.4});
      } else {
        values.push_back(point.x);
      }
    }
  }
  return scale_for(plot.x, std::move(values), 0.04, false);
}

Scale y_scale(const Plot& plot) {
  std::vector<double> values;
  bool from_zero = plot.kind == Plot::Kind::lines || plot.kind == Plot::Kind::bars;
  for (const Series& series : plot.series) {
    for (const Point& point : series.points) {
      values.push_back(point.y);
      from_zero = from_zero && !(point.y < 0);
      if (plot.kind == Plot::Kind::spans) {
        values.insert(values.end(), {point.y - span_height, point.y + span_height});
      } else if (point.has_bar()) {
        values.insert(values.end(), {point.low, point.high});
      }
    }
  }
  if (plot.kind == Plot::Kind::bars) {
    values.push_back(0);
  }
  return scale_for(plot.y, std::move(values), 0.06, from_zero);
}

std::vector<Tick> legible_ticks(const std::vector<Tick>& given, const Scale& scale,
                                Direction direction, double ems) {
  const auto collide = [&](const Tick& a, const Tick& b) {
    const double needed =
        direction == Direction::up ? 1.15 : (ems_of(a.label) + ems_of(b.label)) / 2 + 0.6;
    return ems * std::abs(scale.fraction_at(a.at) - scale.fraction_at(b.at)) < needed;
  };
  std::vector<Tick> ticks = given;
  if (given.empty()) {
    constexpr std::size_t most_round_ticks = 9;
    for (std::vector<Tick>& choice : round_ticks(scale)) {
      ticks = std::move(choice);
      if (ticks.size() <= most_round_ticks &&
          std::ranges::adjacent_find(ticks, collide) == ticks.end()) {
        break;
      }
    }
  }
  std::erase_if(ticks, [&](const Tick& tick) {
    return !(std::abs(scale.fraction_at(tick.at) - 0.5) <= 0.5 + 1e-6);
  });
  std::ranges::stable_sort(ticks, {}, &Tick::at);
  std::vector<Tick> kept;
  for (const Tick& tick : ticks) {
    // The last says how far the axis goes, so its neighbours give way to it.
    while (&tick == &ticks.back() && kept.size() > 1 && collide(kept.back(), tick)) {
      kept.pop_back();
    }
    if (kept.empty() || !collide(kept.back(), tick)) {
      kept.push_back(tick);
    }
  }
  return kept;
}

PlotLayout lay_out(const Plot& plot, double width) {
  PlotLayout layout{.width = width, .height = edge};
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
