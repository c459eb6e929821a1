#include "common/base/file_system.hpp"

#include <linux/magic.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace counterchain {
namespace {

bool is_usual_and_local(std::uint32_t type) {
  return type == TMPFS_MAGIC || type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC ||
         type == BTRFS_SUPER_MAGIC;
}

bool syncfs_reports_errors() {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, "5.8") >= 0;
}

}  // namespace

std::uint32_t file_system_type(const File& file) {
  struct statfs system{};
  fstatfs(file.descriptor(), &system);
  return static_cast<std::uint32_t>(system.f_type);
}

bool admits_one_writer(const File& file) { return is_usual_and_local(file_system_type(file)); }

bool is_on_smb(const File& file) {
  const std::uint32_t type = file_system_type(file);
  return type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

bool is_on_file_server(const File& file) {
  return file_system_type(file) == NFS_SUPER_MAGIC || is_on_smb(file);
}

// On FUSE and SMB, syncfs() does not ask the server to store anything.
bool syncs_as_a_whole(const File& file) {
  constexpr std::uint32_t zfs = 0x2fc12fc1;
  constexpr std::array<std::uint32_t, 3> others{F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, zfs};
  const std::uint32_t type = file_system_type(file);
  return (is_usual_and_local(type) || std::ranges::count(others, type) != 0) &&
         syncfs_reports_errors();
}

bool sync_file_system(const File& file) { return syncfs(file.descriptor()) == 0; }

}  // namespace counterchain
