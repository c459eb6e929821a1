#include "common/program/doubts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace counterchain {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == none;
}

struct Amount {
  std::string_view number;
  std::string_view unit;
};

Amount amount_in(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  return {text.substr(0, end), trimmed(text.substr(end))};
}

bool looks_octal(std::string_view number) {
  return is_number(number) && number.starts_with('0') &&
         number.size() > std::min(number.find_first_not_of('0'), number.size()) + 1;
}

std::string_view doubt_about_number(std::string_view item) {
  const std::string_view number = amount_in(item).number;
  if (looks_octal(number)) {
    return "as decimal, not as octal";
  }
  const std::size_t point = number.find('.');
  const bool groups = point >= 1 && point <= 3 && number.size() == point + 4 && number[0] != '0';
  return groups ? "with a decimal point, not with a mark between thousands" : "";
}

std::string_view doubt_about_size(std::string_view item) {
  const std::string_view unit = amount_in(item).unit;
  if (unit.size() == 2 && unit[1] == 'b') {
    return "in bytes and powers of 1000, not in bits or powers of 1024";
  }
  return unit == "KB" ? "in units of 1000 bytes; KiB are 1024" : doubt_about_number(item);
}

std::string_view doubt_about_latency(std::string_view item) {
  const auto [number, unit] = amount_in(item);
  return unit.empty() && is_number(number.substr(0, number.find('.'))) && number[0] != '0'
             ? "in seconds, not in milliseconds"
             : doubt_about_number(item);
}

std::string_view doubt_about_address(std::string_view item) {
  if (item.starts_with("ipc://") || item.find_first_of("[]") != none) {
    return "";
  }
  if (std::ranges::count(item, ':') > 1) {
    const std::string_view last = item.substr(item.rfind(':') + 1);
    return is_number(last) && last.size() == 4
               ? "as an IPv6 address without a port; a port goes after brackets"
               : "";
  }
  const std::vector<std::string_view> parts = split(item.substr(0, item.find(':')), '.');
  if (!std::ranges::all_of(parts, is_number)) {
    return "";
  }
  if (parts.size() == 1 && parts[0] != "0") {
    return "as an IPv4 address, not as a port";
  }
  return std::ranges::any_of(parts, looks_octal) ? "with octal numbers where zeros lead" : "";
}

std::string_view doubt_about_item(std::string_view kind, std::string_view item) {
  if (kind.starts_with("SIZE")) {
    return doubt_about_size(item);
  }
  if (kind.starts_with("TIME")) {
    return doubt_about_latency(item);
  }
  if (kind.starts_with("HOST")) {
    return doubt_about_address(item);
  }
  const bool numeric = kind == "N" || kind == "COUNTS" || kind == "SECONDS" ||
                       kind.starts_with("FACTOR") || kind.starts_with("SPEED");
  return numeric ? doubt_about_number(item) : "";
}

// Of two neighbours in a list.
std::string_view doubt_about_pair(std::string_view kind, std::string_view one,
                                  std::string_view next) {
  if (kind.starts_with("HOST")) {
    return one.find_first_of(":[") == none && next.find(':') != none && next.find(']') == none
               ? "with the usual port for the first host, not with the second's"
               : "";
  }
  const auto [number, unit] = amount_in(next);
  const bool thousands = number.size() == 3 && (number[0] == '0' || number.ends_with("00"));
  const bool one_number =
      is_number(one) && one.size() <= 2 && is_number(number) && (thousands || !unit.empty());
  return one_number ? "as two items, not as one number with a comma in it" : "";
}

}  // namespace

std::string doubt_about(const Option& option, std::string_view value) {
  const auto say = [&](std::string_view part, std::string_view how) {
    return fmt::format("--{} takes '{}' {}", option.name, printable(without_keys(part)), how);
  };
  const std::vector<std::string_view> items = split(value, ',');
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string_view item = trimmed(items[i]);
    if (const std::string_view how = doubt_about_item(option.value, item); !how.empty()) {
      return say(item, how);
    }
    const bool is_list = option.value == "SIZES" || option.value == "TIMES" ||
                         option.value == "SPEEDS" || option.value.ends_with("...");
    const std::string_view how =
        is_list && i > 0 ? doubt_about_pair(option.value, trimmed(items[i - 1]), items[i]) : "";
    if (!how.empty()) {
      return say(fmt::format("{},{}", items[i - 1], items[i]), how);
    }
  }
  return {};
}

}  // namespace counterchain
