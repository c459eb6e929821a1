#pragma once

#include <filesystem>
#include <functional>

#include "common/base/beneath.hpp"

namespace counterchain {

// Giving a file its name, on file systems that are not quite POSIX too.

// Fails as rename() does, and with EEXIST if the name is taken.
bool rename_without_replacing(const Beneath::Place& from, const Beneath::Place& to);

// Renames `from` over the file `to`, which errors call `name`. Whatever fails, one of the two is
// left. If that is `from`, it becomes NAME.new, or else `keep` must see that it stays, and give its
// path for the error.
void rename_over(const Beneath::Place& from, const Beneath::Place& to, const std::string& name,
                 const std::function<std::string()>& keep);

// A file or a directory, where the file system and the permissions allow. Other failures throw.
void sync_path(const std::filesystem::path& path);
void sync_path(const Beneath::Place& place, const std::string& name);

// A file system that stores a file when it is closed or renamed may fail at that without a word.
void check_stored_size(const std::filesystem::path& file, std::uint64_t size,
                       const std::string& name);

}  // namespace counterchain
