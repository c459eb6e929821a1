#include "coordinator/archive/staging.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstring>

#include "common/base/beneath.hpp"
#include "coordinator/archive/paths.hpp"
#include "coordinator/job/replacement.hpp"

namespace counterchain {
namespace {

// A write that has begun holds its file open.
constexpr int rounds_to_close = 100;

// NFS and SMB keep a name for a removed file until it is closed, and a signal may find any open.
void close_files_under(int directory, std::string_view path) {
  const int descriptors = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for_each_name(descriptors, [&](const char* number) {
    std::array<char, PATH_MAX> room;
    const ssize_t size = readlinkat(descriptors, number, room.data(), room.size());
    const std::string_view file(room.data(), std::max<ssize_t>(size, 0));
    if (int descriptor = -1; file != path && is_within(file, path)) {
      std::from_chars(number, number + std::strlen(number), descriptor);
      // Its number stays taken, since its thread may still use it.
      dup3(directory, descriptor, O_CLOEXEC);
    }
  });
  close(descriptors);
}

// Safe in a signal handler, during which other threads may still be making files.
void remove_with_files(int directory, const char* path, int patience = 0) {
  for (int round = 0; round < 200 && rmdir(path) != 0 && errno == ENOTEMPTY; ++round) {
    lseek(directory, 0, SEEK_SET);
    bool any = false;
    for_each_name(directory, [&](const char* name) {
      any |= is_temporary_file_name(name) && unlinkat(directory, name, 0) == 0;
    });
    if (!any && patience-- == 0) {
      return;
    }
    if (!any) {
      close_files_under(directory, path);
      poll(nullptr, 0, 20);
    }
  }
}

File open_directory(const std::filesystem::path& path) {
  return {open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path};
}

bool take_lock(const File& directory) {
  return flock(directory.descriptor(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

Staging::Staging(const std::filesystem::path& parent, Cleanups* cleanups)
    : path_(parent / temporary_file_name()) {
  for (const std::string& name : names_in(parent)) {
    if (is_temporary_file_name(name)) {
      if (const File left = open_directory(parent / name); take_lock(left)) {
        remove_with_files(left.descriptor(), left.name().c_str());
      }
    }
  }
  const SignalsHeld held;
  make_directory(path_, 0700);
  directory_ = open_directory(path_);
  if (directory_.descriptor() < 0) {
    throw_system_error("cannot open " + path_.string());
  }
  removal_ = Cleanup(cleanups, [this] {
    remove_with_files(directory_.descriptor(), path_.c_str(), rounds_to_close);
  });
  take_lock(directory_);
  // The files are to have the archive's ACLs, and no others.
  fremovexattr(directory_.descriptor(), "system.posix_acl_default");
}

void Staging::admit_workers(std::optional<gid_t> group) const {
  open_to_group(directory_, group, 0710);
}

void Staging::shut_workers_out() const { fchmod(directory_.descriptor(), 0700); }

}  // namespace counterchain
