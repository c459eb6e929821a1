#include "coordinator/report/plot_scale.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/report/typesetting.hpp"

namespace counterchain::report {
namespace {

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

}  // namespace counterchain::report
