#include "coordinator/research/papers/wording.hpp"

#include <fmt/format.h>

#include <cctype>

namespace counterchain {
namespace {

std::string range_of(const Figure& figure, std::string_view unit, double from, double to) {
  const std::string first = figure.digits(from).append(unit);
  const std::string last = figure.digits(to).append(unit);
  return first == last ? first : fmt::format("{} to {}", first, last);
}

// One of the two words takes the place of the sign.
std::string unsigned_range_of(const Figure& figure, std::string_view unit, double lowest,
                              double highest, std::string_view negative,
                              std::string_view positive) {
  if (lowest >= 0) {
    return fmt::format("{} {}", range_of(figure, unit, lowest, highest), positive);
  }
  if (highest <= 0) {
    return fmt::format("{} {}", range_of(figure, unit, -highest, -lowest), negative);
  }
  return fmt::format("{1}{0} {2} to {3}{0} {4}", unit, figure.digits(-lowest), negative,
                     figure.digits(highest), positive);
}

}  // namespace

std::string sentence(std::string text) {
  if (text.empty()) {
    return text;
  }
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text.ends_with('.') ? text : text + '.';
}

std::string listed(const std::vector<std::string>& items) {
  return items.size() < 2
             ? fmt::format("{}", fmt::join(items, ""))
             : fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "),
                           items.back());
}

std::string amount_in_words(const Figure& figure, double lowest, double highest) {
  if (figure.kind == Figure::Kind::saving || figure.kind == Figure::Kind::percentage) {
    return unsigned_range_of(figure, figure.suffix, lowest, highest, "more", "less") + " time";
  }
  const std::string range = range_of(figure, figure.suffix, lowest, highest);
  const char* comparison = figure.more_is_better ? " as fast" : " as long";
  return range + (figure.kind == Figure::Kind::factor ? comparison : "");
}

std::string_view verb_for(const Figure& figure) {
  if (figure.more_is_better && figure.kind == Figure::Kind::amount) {
    return "runs at";
  }
  return figure.more_is_better && figure.kind == Figure::Kind::factor ? "is" : "takes";
}

std::string excess_in_words(const Figure& figure, double lowest, double highest) {
  return unsigned_range_of(figure,
                           figure.kind == Figure::Kind::percentage ? " points" : figure.suffix,
                           lowest, highest, "less", "more");
}

}  // namespace counterchain
