#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "common/base/error.hpp"
#include "common/base/names.hpp"

namespace counterchain {

// The ciphers, or the modes. Schemes point at the rows, and other threads may be reading them, so
// a new row goes into a new copy of the table, and the old copies stay.
template <typename Row>
class Registry {
 public:
  Registry(std::initializer_list<Row> rows) : newest_(&tables_.emplace_back(rows)) {}

  const std::vector<Row>& rows() const { return *newest_; }

  void add(Row row) {
    const std::scoped_lock lock(adding_);
    const auto clashes = [&](const Row& other) { return same_name(other.name, row.name); };
    if (std::ranges::any_of(rows(), clashes)) {
      throw Error(Failure::usage, {"the name '{}' is taken", row.name});
    }
    std::vector<Row>& longer = tables_.emplace_back(rows());
    longer.push_back(std::move(row));
    newest_ = &longer;
  }

 private:
  std::mutex adding_;
  std::list<std::vector<Row>> tables_;
  std::atomic<const std::vector<Row>*> newest_;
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
