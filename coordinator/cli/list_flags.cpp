#include "coordinator/cli/list_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace counterchain {
namespace {

// An item of a list, as its leading digits and what follows them.
struct Numeral {
  explicit Numeral(std::string_view item)
      : digits(item.substr(0, item.find_first_not_of("0123456789"))),
        rest(trimmed(item.substr(digits.size()))) {}

  bool is_bare(std::size_t most_digits) const {
    return !digits.empty() && digits.size() <= most_digits && rest.empty();
  }
  bool has_unit() const { return !digits.empty() && !rest.empty() && !rest.starts_with('.'); }

  std::string_view digits;
  std::string_view rest;
};

// Such as 64,128 or 50,100,200.
bool is_round_series(const std::vector<Numeral>& items) {
  const auto all = [&](auto is_round) {
    return std::ranges::all_of(items, [&](const Numeral& item) {
      return item.rest.empty() && is_round(std::stoul(std::string(item.digits)));
    });
  };
  return all([](auto number) { return std::has_single_bit(number); }) ||
         all([](auto number) { return number % 10 == 0; });
}

// Such as 1,500 or 65,536.
bool may_be_one_size(const std::vector<Numeral>& items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (!items[i - 1].is_bare(3) || items[i].digits.size() != 3) {
      return false;
    }
  }
  return items.size() > 1 && !is_round_series(items);
}

}  // namespace

void require_plain_commas(std::string_view name, std::string_view list) {
  std::vector<std::string_view> parts = split(list, ',');
  const std::vector<Numeral> items(parts.begin(), parts.end());
  // Counts are small, so 1,100 nodes are a list.
  bool ambiguous = name == "sizes" && may_be_one_size(items);
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Numeral& next = items[i];
    ambiguous |= items[i - 1].is_bare(3) && next.digits.size() == 3 && next.digits[0] == '0';
    ambiguous |= items[i - 1].is_bare(2) && next.has_unit();
  }
  if (ambiguous) {
    std::ranges::transform(parts, parts.begin(), trimmed);
    throw Error(Failure::usage,
                fmt::format("--{} '{}' could mean two things", name, printable(list)),
                printable(fmt::format("write a number with no comma in it, like 1500 or 1.5; for a "
                                      "list, put a space after each comma: '{}'",
                                      fmt::join(parts, ", "))));
  }
}

}  // namespace counterchain
