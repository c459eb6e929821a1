#include "common/base/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "common/base/error.hpp"

namespace counterchain {
namespace {

std::string plain_spelling(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    if (letter != '-' && letter != '_' && letter != ' ') {
      plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  return plain;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  return a == b || plain_spelling(a) == plain_spelling(b);
}

std::string_view nearest_name(std::string_view name, const std::vector<std::string_view>& known) {
  const std::string plain = plain_spelling(name);
  std::string_view nearest;
  std::size_t least = plain.size() > 3 ? 3 : 2;
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(plain, plain_spelling(candidate));
    // Of two that are as near: a slip is seldom in the first letter.
    const auto starts_alike = [&](std::string_view other) {
      return plain_spelling(other)[0] == plain[0];
    };
    if (distance < least || (distance == least && !nearest.empty() && starts_alike(candidate) &&
                             !starts_alike(nearest))) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view name, const std::vector<std::string_view>& known) {
  const std::string_view nearest = nearest_name(name, known);
  return nearest.empty() ? "" : fmt::format("did you mean {}? ", nearest);
}

std::string comma_separated(const std::vector<std::string_view>& names) {
  return fmt::to_string(fmt::join(names, ", "));
}

void throw_unknown_name(std::string_view what, std::string_view name,
                        const std::vector<std::string_view>& known) {
  throw Error(Failure::usage, fmt::format("unknown {} '{}'", what, name),
              fmt::format("{}choose from: {}", suggestion(name, known), comma_separated(known)),
              ErrorCode::unknown_name);
}

}  // namespace counterchain
