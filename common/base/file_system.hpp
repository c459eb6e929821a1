#pragma once

#include "common/base/file.hpp"

namespace counterchain {

// What the file system that a file is on can be relied on for.

// One of the numbers in <linux/magic.h>, or zero.
std::uint32_t file_system_type(const File& file);

// If so, the other writers spin in the kernel, and had better sleep on a mutex. ZFS and Lustre
// admit many.
bool admits_one_writer(const File& file);

bool is_on_smb(const File& file);
// Its server stores a new name or mode before it answers, so only data needs a sync.
bool is_on_file_server(const File& file);

// If so, sync_file_system() stores all files there, much sooner than a sync of each would.
bool syncs_as_a_whole(const File& file);
// False if any write there has failed since that file was opened, whoever made it.
bool sync_file_system(const File& file);

}  // namespace counterchain
