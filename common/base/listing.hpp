#pragma once

#include <dirent.h>

#include <array>

#include "common/base/file.hpp"

namespace counterchain {

// Without "." and "..", in no order, until `fits` is true of one. Nothing after an error. Each call
// of the system lists as many as fit in `Room` bytes.
template <std::size_t Room, typename Test>
std::optional<bool> any_name_in(int directory, const Test& fits) {
  alignas(dirent64) std::array<char, Room> records;
  while (const ssize_t size = getdents64(directory, records.data(), records.size())) {
    if (size < 0) {
      return std::nullopt;
    }
    for (ssize_t at = 0; at < size;) {
      const auto* record = reinterpret_cast<const dirent64*>(&records[at]);
      if (const std::string_view name = record->d_name;
          name != "." && name != ".." && fits(record->d_name)) {
        return true;
      }
      at += record->d_reclen;
    }
  }
  return false;
}

// Likewise for all. Returns false on an error.
template <typename Visit>
bool for_each_name(int directory, const Visit& visit) {
  const auto go_on = [&](const char* name) {
    visit(name);
    return false;
  };
  return any_name_in<32 * kibibyte>(directory, go_on).has_value();
}

inline std::vector<std::string> names_in(const File& directory) {
  std::vector<std::string> names;
  if (!for_each_name(directory.descriptor(), [&](const char* name) { names.emplace_back(name); })) {
    throw_system_error("cannot list " + directory.name());
  }
  return names;
}

}  // namespace counterchain
