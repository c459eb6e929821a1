#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "common/base/beneath.hpp"
#include "common/base/cleanup.hpp"

namespace counterchain {

// Giving a file its name, on file systems that are not quite POSIX too.

// Fails as rename() does, and with EEXIST if the name is taken.
bool rename_without_replacing(const std::filesystem::path& from, const std::filesystem::path& to);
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

// Throws if renaming another file over this one would be refused.
void require_replaceable(const std::filesystem::path& file);

// Writes and renames a small file in the target's directory, and throws if that cannot be done.
// Returns whether such a file can be written in any order, which object stores do not allow.
bool rehearse_writing(const std::filesystem::path& directory, const std::string& target,
                      Cleanups* cleanups);

}  // namespace counterchain
