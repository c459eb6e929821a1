#pragma once

#include <filesystem>
#include <functional>

#include "common/base/caller.hpp"
#include "common/base/file.hpp"

namespace counterchain {

// Plain steps on a file system, which fail with an Error that names the path.

// False if that cannot be told.
bool is_there(const std::filesystem::path& path);
// At most so many.
Bytes first_bytes_of(const std::filesystem::path& file, std::size_t size);
bool have_same_bytes(const File& one, const File& other, const Caller& caller = {});

// Without "." and "..", in no order. Returns false on an error. Safe in a signal handler.
bool for_each_name(int directory, const std::function<void(const char*)>& visit);
std::vector<std::string> names_in(const File& directory);
// None if it is missing.
std::vector<std::string> names_in(const std::filesystem::path& directory);
// It must be new.
File create_file(const std::filesystem::path& path);
// Returns false if it was there already.
bool make_directory(const std::filesystem::path& path, mode_t mode = 0777);
// Absolute, and without symbolic links.
std::filesystem::path real_path_of(const std::filesystem::path& path);
// The directory that is there, or the one that would be made.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& directory);

// If it is there.
void remove_file(const std::filesystem::path& path);

}  // namespace counterchain
