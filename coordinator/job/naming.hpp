#pragma once

#include <filesystem>
#include <string>

#include "common/base/cleanup.hpp"

namespace counterchain {

// Giving a file its name, on file systems that are not quite POSIX too.

// Fails as rename() does, and with EEXIST if the name is taken.
bool rename_without_replacing(const std::filesystem::path& from, const std::filesystem::path& to);

// Throws if renaming another file over this one would be refused.
void require_replaceable(const std::filesystem::path& file);

// Writes and renames a small file in the target's directory, and throws if that cannot be done.
// Returns whether such a file can be written in any order, which object stores do not allow.
bool rehearse_writing(const std::filesystem::path& directory, const std::string& target,
                      Cleanups* cleanups);

}  // namespace counterchain
