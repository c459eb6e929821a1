#pragma once

#include <dirent.h>

#include <array>
#include <filesystem>

#include "common/base/caller.hpp"
#include "common/base/file.hpp"

namespace counterchain {

namespace fs = std::filesystem;

// Plain steps on a file system, which fail with an Error that names the path.

// False if that cannot be told.
bool is_there(const fs::path& path);
// Zero if that cannot be told.
std::uint64_t size_of_file(const fs::path& file);
// At most so many.
Bytes first_bytes_of(const fs::path& file, std::size_t size);
bool have_same_bytes(const File& one, const File& other, const Caller& caller = {});

// Without "." and "..", in no order, until `fits` is true of one. Nothing after an error. Each call
// of the system lists as many as fit in `Room` bytes. Safe in a signal handler.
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

std::vector<std::string> names_in(const File& directory);
// None if it is missing.
std::vector<std::string> names_in(const fs::path& directory);
// Likewise, and it lists no more than it has to.
bool has_name_in(const fs::path& directory, const std::function<bool(std::string_view)>& fits);
// It must be new.
File create_file(const fs::path& path);
// Returns false if it was there already.
bool make_directory(const fs::path& path, mode_t mode = 0777);
// Absolute, and without symbolic links.
fs::path real_path_of(const fs::path& path);
// The directory that is there, or the one that would be made.
bool lies_within(const fs::path& path, const fs::path& directory);

// If it is there.
void remove_file(const fs::path& path);

// Of names that are all taken in the directory, those that it cannot tell from an
// earlier one, as where case is ignored.
std::vector<std::string> twins_among(const std::vector<std::string>& names, const File& directory);

}  // namespace counterchain
