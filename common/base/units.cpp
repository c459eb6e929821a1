#include "common/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace counterchain {

std::uint64_t parse_count(std::string_view text, std::string_view what, std::uint64_t least,
                          std::uint64_t most) {
  const std::string_view digits = trimmed(text);
  std::uint64_t count = 0;
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), count);
  if (problem != std::errc() || end != digits.end() || count < least || count > most) {
    throw Error(Failure::usage, fmt::format("{} must be a whole number from {} to {}, not '{}'",
                                            what, least, most, printable(text)));
  }
  return count;
}

void require_plain_point(std::string_view text, std::string_view what) {
  text = trimmed(text);
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::size_t point = number.find('.');
  if (point == 0 || point > 3 || number.size() != point + 4 || number.starts_with('0')) {
    return;
  }
  const std::string unit = printable(text.substr(number.size()));
  std::string decimal(number.substr(0, number.find_last_not_of('0') + 1));
  if (decimal.ends_with('.')) {
    decimal.pop_back();
  } else if (decimal == number) {
    decimal += '0';
  }
  throw Error(Failure::usage, fmt::format("{} '{}{}' could mean two things", what, number, unit),
              fmt::format("write {0}{1}{3} if the point marks the thousands, or {2}{3} if it is a "
                          "decimal point",
                          number.substr(0, point), number.substr(point + 1), decimal, unit));
}

Quantity parse_quantity(std::string_view text, std::string_view what) {
  const std::string_view whole = trimmed(text);
  Quantity quantity{};
  const auto [end, problem] =
      std::from_chars(whole.begin(), whole.end(), quantity.number, std::chars_format::fixed);
  if (problem != std::errc() || !std::isfinite(quantity.number) || std::signbit(quantity.number)) {
    throw Error(Failure::usage,
                fmt::format("{} must start with a number that is not negative, not '{}'", what,
                            printable(text)));
  }
  quantity.unit = trimmed({end, whole.end()});
  std::ranges::transform(quantity.unit, quantity.unit.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return quantity;
}

double parse_factor(std::string_view text, std::string_view what, double least, double most) {
  const std::string_view digits = trimmed(text);
  double factor = 0;
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), factor);
  if (problem != std::errc() || end != digits.end() || std::isnan(factor) || factor < least ||
      factor > most) {
    throw Error(Failure::usage,
                fmt::format("{} must be a number from {:f} to {:.0f}, not '{}'", what, least, most,
                            printable(text)),
                "0.5 means half as fast as this host");
  }
  return factor;
}

std::uint64_t parse_size(std::string_view text, std::string_view what) {
  require_plain_point(text, what);
  auto [bytes, unit] = parse_quantity(text, what);
  bool known = unit.empty() || unit == "b";
  const std::size_t power = known ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  if (power != 0) {
    const std::string rest = unit.substr(1);
    known = rest.empty() || rest == "b" || rest == "ib";
    bytes *= std::pow(rest == "b" ? 1000.0L : 1024.0L, static_cast<int>(power));
  }
  if (!known || bytes > 0x1p62L || (power == 0 && bytes != std::floor(bytes))) {
    throw Error(Failure::usage, fmt::format("{} is not a size: '{}'", what, printable(text)),
                "write it like 4096, 200kB or 1.5MiB");
  }
  return std::llround(bytes);
}

double parse_seconds(std::string_view text, std::string_view what) {
  require_plain_point(text, what);
  return parse_recorded_seconds(text, what);
}

double parse_recorded_seconds(std::string_view text, std::string_view what) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"", 1}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"min", 60}};
  const auto [number, unit] = parse_quantity(text, what);
  for (const auto& [name, seconds] : units) {
    if (unit == name && number < 1e7) {
      return static_cast<double>(number) * seconds;
    }
  }
  throw Error(Failure::usage, fmt::format("{} is not a time: '{}'", what, printable(text)),
              "write it like 30, 1.5s or 0.2ms");
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_size(std::uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) {
    size /= 1024;
  }
  return fmt::format("{:.{}f} {}", size, size == std::floor(size) ? 0 : 1, units.at(unit));
}

}  // namespace counterchain
