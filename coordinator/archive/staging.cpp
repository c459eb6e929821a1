#include "coordinator/archive/staging.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstring>

namespace counterchain {
namespace {

// A write that has begun holds its file open.
constexpr int rounds_to_wait = 200;

// Returns whether there were any.
bool remove_files_in(int directory) {
  lseek(directory, 0, SEEK_SET);
  bool any = false;
  for_each_name(directory, [&](const char* name) {
    any |= is_temporary_file_name(name) && unlinkat(directory, name, 0) == 0;
  });
  return any;
}

// As the kernel spells it now, which a rename or a file system that ignores case makes differ.
std::string_view path_of_open(int descriptor, std::array<char, PATH_MAX>& room) {
  std::array<char, 32> link{};
  fmt::format_to(link.data(), "/proc/self/fd/{}", descriptor);
  const ssize_t size = readlink(link.data(), room.data(), room.size());
  return {room.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// Other threads can then make no more files there. NFS and SMB also keep a name for a removed file
// until it is closed.
void close_others_within(int directory) {
  std::array<char, PATH_MAX> own_room;
  const std::string_view path = path_of_open(directory, own_room);
  if (path.empty()) {
    return;
  }
  const int descriptors = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  for_each_name(descriptors, [&](const char* number) {
    int descriptor = -1;
    std::from_chars(number, number + std::strlen(number), descriptor);
    std::array<char, PATH_MAX> room;
    if (descriptor != directory && is_within(path_of_open(descriptor, room), path)) {
      // Its number stays taken, since its thread may still use it. /proc takes no data or files.
      dup3(descriptors, descriptor, O_CLOEXEC);
    }
  });
  close(descriptors);
}

// A write that ends after its file was closed leaves pages that no close flushes, and NFS keeps
// the name until they are on the server.
void flush_files_in(int directory) {
  lseek(directory, 0, SEEK_SET);
  for_each_name(directory, [&](const char* name) {
    if (!is_temporary_file_name(name)) {
      const File kept(openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), {});
      fsync(kept.descriptor());
    }
  });
}

// Safe in a signal handler, during which other threads go on with their tasks.
void remove_while_in_use(int directory, const char* path) {
  for (int round = 0; round < rounds_to_wait; ++round) {
    const bool any = remove_files_in(directory);
    if (rmdir(path) == 0 || (errno != ENOTEMPTY && !any)) {
      return;
    }
    close_others_within(directory);
    flush_files_in(directory);
    poll(nullptr, 0, 10);
  }
}

File open_directory(const fs::path& path) {
  return {open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path};
}

bool take_lock(const File& directory) {
  return flock(directory.descriptor(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

Staging::Staging(const fs::path& parent, Cleanups* cleanups)
    : path_(parent / temporary_file_name()) {
  for (const std::string& name : names_in(parent)) {
    if (is_temporary_file_name(name)) {
      if (const File left = open_directory(parent / name); take_lock(left)) {
        // Some file systems skip names when a directory changes while it is listed.
        while (remove_files_in(left.descriptor())) {
        }
        rmdir(left.name().c_str());
      }
    }
  }
  const SignalsHeld held;
  make_directory(path_, 0700);
  directory_ = open_directory(path_);
  if (directory_.descriptor() < 0) {
    throw_system_error("cannot open " + path_.string());
  }
  removal_ =
      Cleanup(cleanups, [this] { remove_while_in_use(directory_.descriptor(), path_.c_str()); });
  take_lock(directory_);
  // The files are to have the archive's ACLs, and no others.
  fremovexattr(directory_.descriptor(), "system.posix_acl_default");
  files_.emplace(File::duplicate(directory_.descriptor(), path_));
}

}  // namespace counterchain
