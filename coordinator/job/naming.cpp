#include "coordinator/job/naming.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/base/file.hpp"

namespace counterchain {

namespace fs = std::filesystem;

// File systems differ in which of the three ways they have. An empty file that holds the name would
// be no fourth: one that stores a file when it is closed may store that over the real one.
bool rename_without_replacing(const Beneath::Place& from, const Beneath::Place& to) {
  const char* old_name = from.name.c_str();
  const char* new_name = to.name.c_str();
  if (renameat2(from.directory, old_name, to.directory, new_name, RENAME_NOREPLACE) == 0) {
    return true;
  }
  if (errno != EEXIST && linkat(from.directory, old_name, to.directory, new_name, 0) == 0) {
    unlinkat(from.directory, old_name, 0);
    return true;
  }
  if (struct stat status{};
      errno == EEXIST || fstatat(to.directory, new_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
    errno = EEXIST;
    return false;
  }
  return renameat(from.directory, old_name, to.directory, new_name) == 0;
}

bool rename_without_replacing(const fs::path& from, const fs::path& to) {
  return rename_without_replacing(Beneath::Place{AT_FDCWD, from}, {AT_FDCWD, to});
}

void sync_directory(const fs::path& path) {
  fsync(File(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path).descriptor());
}

void check_stored_size(const fs::path& file, std::uint64_t size, const std::string& name) {
  struct statx status{};
  if (statx(AT_FDCWD, file.c_str(), AT_STATX_FORCE_SYNC, STATX_SIZE, &status) != 0) {
    throw_system_error("cannot find what was written to " + name);
  }
  if (status.stx_size != size) {
    throw Error(Failure::io,
                fmt::format("cannot write {}: the file system has kept {} bytes of {}", name,
                            status.stx_size, size),
                "write to another file system, and copy the file from there");
  }
}

void require_replaceable(const fs::path& file) {
  const std::string what = "cannot replace " + file.string();
  if (struct statx status{}; statx(AT_FDCWD, file.c_str(), 0, 0, &status) == 0 &&
                             (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
    throw Error(Failure::io, what + ": it is a mount point",
                "mount its directory instead, or redirect stdout to it");
  }
  // It removes no file, but the kernel first checks sticky bits and immutable flags, as for rename.
  if (rmdir(file.c_str()) != 0 && errno == EPERM) {
    throw_system_error(what);
  }
}

bool rehearse_writing(const fs::path& directory, const std::string& target, Cleanups* cleanups) {
  const fs::path first = directory / temporary_file_name();
  const fs::path second = directory / temporary_file_name();
  const Cleanup removals[] = {Cleanup::remove(cleanups, first), Cleanup::remove(cleanups, second)};
  const int descriptor = open(first.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    throw_system_error("cannot create " + target);
  }
  const bool any_order = ftruncate(descriptor, 2) == 0 && pwrite(descriptor, "b", 1, 1) == 1 &&
                         pwrite(descriptor, "a", 1, 0) == 1;
  if (!any_order) {
    // Some store a file that was never written only after close() has returned.
    [[maybe_unused]] const ssize_t written = pwrite(descriptor, "a", 1, 0);
  }
  const bool stored = close(descriptor) == 0;
  if (stored && rename(first.c_str(), second.c_str()) != 0) {
    throw_system_error("cannot create " + target + ", since files there cannot be renamed");
  }
  return any_order && stored;
}

}  // namespace counterchain
