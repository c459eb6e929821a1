#pragma once

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/names.hpp"

namespace counterchain {

// The ciphers, or the modes. Schemes point at the rows, so those never move.
template <typename Row>
class Registry {
 public:
  Registry(std::initializer_list<Row> rows) {
    rows_.reserve(most_rows);
    rows_.assign(rows);
  }

  const std::vector<Row>& rows() const { return rows_; }

  void add(Row row) {
    const auto clashes = [&](const Row& other) { return same_name(other.name, row.name); };
    if (std::ranges::any_of(rows_, clashes)) {
      throw Error(Failure::usage, {"the name '{}' is taken", row.name});
    }
    if (rows_.size() == most_rows) {
      throw Error(Failure::usage, {"the table has no room for '{}'", row.name});
    }
    rows_.push_back(std::move(row));
  }

 private:
  static constexpr std::size_t most_rows = 128;

  std::vector<Row> rows_;
};

// For a hint.
template <typename Table, typename Test>
std::string names_where(const Table& table, Test test) {
  std::vector<std::string_view> names;
  for (const auto& row : table) {
    if (test(row)) {
      names.push_back(row.name);
    }
  }
  return comma_separated(names);
}

}  // namespace counterchain
