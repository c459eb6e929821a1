#pragma once

#include "common/base/file.hpp"

namespace counterchain {

// What stat() alone cannot be trusted for. On a network mount it answers from a cache, and on some
// mounts two files have one inode number.

// As fstatat(), but a network mount asks its server. The empty name is the descriptor's own file.
bool ask_status(int directory, const char* name, int flags, struct stat& status);

// Of the file that a symbolic link leads to.
std::optional<struct stat> fresh_status_of(const std::string& path);

// Has a network mount forget the names in that directory, if another host has changed any.
void refresh_names_in(int directory);
// Likewise for each directory on the way.
void refresh_way_to(const std::string& path);

// No other file on its device has the same. Empty if the file system gives none.
std::string handle_of(const File& file);

// Something is mounted there.
bool is_mount_point(const File& file);

// Its size is not true, as under /proc, or it has grown.
bool has_bytes_beyond(const File& file, std::uint64_t size);

}  // namespace counterchain
