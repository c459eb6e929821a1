#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace counterchain {

// Whether two names differ only in case, dashes, underscores and spaces: AES256 is aes-256.
bool same_name(std::string_view a, std::string_view b);

// The known name that is a slip of the finger away, or an empty string.
std::string_view nearest_name(std::string_view name, const std::vector<std::string_view>& known);

// "did you mean NAME? ", or an empty string.
std::string suggestion(std::string_view name, const std::vector<std::string_view>& known);

std::string comma_separated(const std::vector<std::string_view>& names);

[[noreturn]] void throw_unknown_name(std::string_view what, std::string_view name,
                                     const std::vector<std::string_view>& known);

// The row of a table with that name. `what` says what the rows are, for the error.
template <typename Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view what) {
  std::vector<std::string_view> known;
  for (const auto& row : table) {
    if (same_name(row.name, name)) {
      return row;
    }
    known.push_back(row.name);
  }
  throw_unknown_name(what, name, known);
}

}  // namespace counterchain
