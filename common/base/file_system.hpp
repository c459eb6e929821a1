#pragma once

#include "common/base/file.hpp"

namespace counterchain {

// What stat() alone cannot be trusted for. On a network mount it answers from a cache, and on some
// mounts two files have one inode number.

// As fstatat(), but a network mount asks its server. The empty name is the descriptor's own file.
bool ask_status(int directory, const char* name, int flags, struct stat& status);

// Of the file that a symbolic link leads to.
std::optional<struct stat> fresh_status_of(const std::string& path);

// Has a network mount forget the names in that directory, if another host has changed any. Returns
// its device.
dev_t refresh_names_in(int directory);
// Likewise for each directory on the way.
void refresh_way_to(const std::string& path);

// No other file on its device has the same. Empty if the file system gives none.
std::string handle_of(const File& file);

// Something is mounted there.
bool is_mount_point(const File& file);

// The absolute paths of this process's mounts.
std::vector<std::string> mount_points();

// No file system has smaller ones.
inline constexpr std::uint64_t least_hole_size = 4 * kibibyte;
// It takes less room than its size, as a compressed file does too.
bool looks_sparse(const struct stat& status);
bool has_holes(const File& file, std::uint64_t size);

// Its size is not true, as under /proc, or it has grown.
bool has_bytes_beyond(const File& file, std::uint64_t size);

// What the file system that a file is on can be relied on for.

// One of the numbers in <linux/magic.h>, or zero.
std::uint32_t file_system_type(const File& file);

// If so, the other writers spin in the kernel, and had better sleep on a mutex. ZFS and Lustre
// admit many.
bool admits_one_writer(const File& file);

// Otherwise it may number its files anew at each mount.
bool has_lasting_inodes(const File& file);

bool is_on_smb(const File& file);
// Of such a type: NFS or SMB.
bool is_a_file_servers(std::uint32_t type);

// If so, sync_file_system() stores all files there, much sooner than a sync of each would.
bool syncs_as_a_whole(const File& file);
// False if any write there has failed since that file was opened, whoever made it.
bool sync_file_system(const File& file);

}  // namespace counterchain
