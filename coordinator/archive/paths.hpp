#pragma once

#include <filesystem>

#include "common/base/beneath.hpp"
#include "common/base/caller.hpp"
#include "common/base/listing.hpp"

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

// Likewise, with all that it holds, at any depth. It follows no symbolic link.
void remove_tree(Beneath& files, const std::string& top);

// Of names that are all taken in the directory, those that it cannot tell from an
// earlier one, as where case is ignored.
std::vector<std::string> twins_among(const std::vector<std::string>& names, const File& directory);

}  // namespace counterchain
