#include "common/base/file_system.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <mntent.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

namespace counterchain {
namespace {

struct stat as_stat(const struct statx& found) {
  struct stat status{};
  status.st_dev = makedev(found.stx_dev_major, found.stx_dev_minor);
  status.st_rdev = makedev(found.stx_rdev_major, found.stx_rdev_minor);
  status.st_ino = found.stx_ino;
  status.st_mode = found.stx_mode;
  status.st_nlink = found.stx_nlink;
  status.st_uid = found.stx_uid;
  status.st_gid = found.stx_gid;
  status.st_size = static_cast<off_t>(found.stx_size);
  status.st_blocks = static_cast<blkcnt_t>(found.stx_blocks);
  status.st_mtim = {found.stx_mtime.tv_sec, found.stx_mtime.tv_nsec};
  status.st_ctim = {found.stx_ctime.tv_sec, found.stx_ctime.tv_nsec};
  return status;
}

// NFS asks its server whenever a file or a directory is opened by name.
bool ask_by_opening(int directory, const char* name, int flags, struct stat& status) {
  if (fstatat(directory, name, &status, flags) != 0) {
    return false;
  }
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
    const File opened(
        openat(directory, name[0] == 0 ? "." : name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
        {});
    fstat(opened.descriptor(), &status);
  }
  return true;
}

bool is_usual_and_local(std::uint32_t type) {
  return type == TMPFS_MAGIC || type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC ||
         type == BTRFS_SUPER_MAGIC;
}

bool is_smb(std::uint32_t type) { return type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC; }

bool syncfs_reports_errors() {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, "5.8") >= 0;
}

}  // namespace

bool ask_status(int directory, const char* name, int flags, struct stat& status) {
  flags |= (directory == AT_FDCWD ? 0 : AT_EMPTY_PATH) | AT_NO_AUTOMOUNT;
  if (struct statx found{};
      statx(directory, name, flags | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &found) == 0) {
    status = as_stat(found);
    return true;
  }
  // Before Linux 4.11 glibc stands in and refuses the flag, and old containers forbid the call.
  return (errno == EINVAL || errno == ENOSYS || errno == EPERM) &&
         ask_by_opening(directory, name, flags, status);
}

std::optional<struct stat> fresh_status_of(const std::string& path) {
  struct stat status{};
  return ask_status(AT_FDCWD, path.c_str(), 0, status) ? std::optional(status) : std::nullopt;
}

dev_t refresh_names_in(int directory) {
  struct stat status{};
  ask_status(directory, "", 0, status);
  return status.st_dev;
}

void refresh_way_to(const std::string& path) {
  std::filesystem::path way = path.starts_with('/') ? "/" : ".";
  for (const std::filesystem::path& name : std::filesystem::path(path).relative_path()) {
    fresh_status_of(way);
    way /= name;
  }
}

std::string handle_of(const File& file) {
  alignas(file_handle) std::array<char, sizeof(file_handle) + MAX_HANDLE_SZ> room{};
  auto* handle = reinterpret_cast<file_handle*>(room.data());
  handle->handle_bytes = MAX_HANDLE_SZ;
  // Most FUSE servers give each name of one file another handle.
  if (int mount = 0; file_system_type(file) == FUSE_SUPER_MAGIC ||
                     name_to_handle_at(file.descriptor(), "", handle, &mount, AT_EMPTY_PATH) != 0) {
    return {};
  }
  return {room.data(), sizeof(file_handle) + handle->handle_bytes};
}

bool is_mount_point(const File& file) {
  if (struct statx found{}; statx(file.descriptor(), "", AT_EMPTY_PATH, 0, &found) == 0 &&
                            (found.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT) != 0) {
    return (found.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
  }
  // Before Linux 5.8, only another device under a directory shows it.
  struct stat parent{};
  return fstatat(file.descriptor(), "..", &parent, 0) == 0 && parent.st_dev != file.status().st_dev;
}

std::vector<std::string> mount_points() {
  std::vector<std::string> points;
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "r"), endmntent);
  std::vector<char> room(std::size_t{4} * PATH_MAX);
  for (mntent mount{}; table && getmntent_r(table.get(), &mount, room.data(),
                                            static_cast<int>(room.size())) != nullptr;) {
    points.emplace_back(mount.mnt_dir);
  }
  return points;
}

bool looks_sparse(const struct stat& status) {
  return std::cmp_greater_equal(status.st_size, least_hole_size) &&
         status.st_blocks * S_BLKSIZE < status.st_size;
}

bool has_holes(const File& file, std::uint64_t size) {
  const off_t first = size < least_hole_size ? -1 : lseek(file.descriptor(), 0, SEEK_HOLE);
  return first >= 0 && std::cmp_less(first, size);
}

bool has_bytes_beyond(const File& file, std::uint64_t size) {
  std::uint8_t byte = 0;
  return pread(file.descriptor(), &byte, 1, static_cast<off_t>(size)) > 0;
}

std::uint32_t file_system_type(const File& file) {
  struct statfs system{};
  fstatfs(file.descriptor(), &system);
  return static_cast<std::uint32_t>(system.f_type);
}

bool admits_one_writer(const File& file) { return is_usual_and_local(file_system_type(file)); }

bool has_lasting_inodes(const File& file) {
  constexpr std::array<std::uint32_t, 5> forgetful{
      FUSE_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, MSDOS_SUPER_MAGIC, EXFAT_SUPER_MAGIC};
  return std::ranges::count(forgetful, file_system_type(file)) == 0;
}

bool is_on_smb(const File& file) { return is_smb(file_system_type(file)); }

bool is_a_file_servers(std::uint32_t type) { return type == NFS_SUPER_MAGIC || is_smb(type); }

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
