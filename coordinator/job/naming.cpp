#include "coordinator/job/naming.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/base/file.hpp"

namespace counterchain {

namespace fs = std::filesystem;

// File systems differ in which of the three ways they have. An empty file that holds the name would
// be no fourth: one that stores a file when it is closed may store that over the real one.
bool rename_without_replacing(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
    return true;
  }
  if (errno != EEXIST && link(from.c_str(), to.c_str()) == 0) {
    unlink(from.c_str());
    return true;
  }
  if (struct stat status{}; errno == EEXIST || lstat(to.c_str(), &status) == 0) {
    errno = EEXIST;
    return false;
  }
  return rename(from.c_str(), to.c_str()) == 0;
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
