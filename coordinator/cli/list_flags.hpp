#pragma once

#include <fmt/core.h>

#include <set>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/program/options.hpp"

namespace counterchain {

// Throws if a comma may be within a number, as in 1,048,576 or 1,5MB. One before a space is not.
void require_plain_commas(std::string_view name, std::string_view list);

// The distinct values of a flag, or none if it is not given and has no default. `expand` gives all
// that one item stands for.
template <typename Expand>
auto expanded_list_from(const Options& options, std::string_view name, std::string_view otherwise,
                        Expand expand) {
  decltype(expand(name)) values;
  std::set<typename decltype(values)::value_type> seen;
  const std::string text = options.text(name, otherwise);
  if (text.empty() && otherwise.empty()) {
    return values;
  }
  require_plain_commas(name, text);
  for (const std::string_view item : split(text, ',')) {
    if (trimmed(item).empty()) {
      throw Error(Failure::usage, fmt::format("--{} has an empty item", name),
                  "put one comma between items");
    }
    for (const auto& value : expand(trimmed(item))) {
      if (seen.insert(value).second) {
        values.push_back(value);
      }
    }
  }
  return values;
}

// The same, where an item is one value.
template <typename Parse>
auto list_from(const Options& options, std::string_view name, std::string_view otherwise,
               Parse parse) {
  return expanded_list_from(options, name, otherwise, [&](std::string_view item) {
    return std::vector<decltype(parse(item))>{parse(item)};
  });
}

}  // namespace counterchain
