#include "common/base/naming.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "common/base/cleanup.hpp"
#include "common/base/file_system.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

bool rename_place(const Beneath::Place& from, const Beneath::Place& to) {
  return renameat(from.directory, from.name.c_str(), to.directory, to.name.c_str()) == 0;
}

bool exists(const Beneath::Place& place) {
  struct stat status{};
  return ask_status(place.directory, place.name.c_str(), AT_SYMLINK_NOFOLLOW, status);
}

// SMB cannot rename over a file that is open. Linux then removes that file, whose name stays taken
// until it is closed, and fails all the same. An open file can be renamed, though.
bool must_step_aside(const Beneath::Place& old) {
  const File file(openat(old.directory, old.name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC), {});
  return is_on_smb(file) && !S_ISDIR(file.status().st_mode);
}

bool rename_in_two_steps(const Beneath::Place& from, const Beneath::Place& to) {
  const Beneath::Place aside{to.directory,
                             fs::path(to.name).replace_filename(temporary_file_name())};
  if (!rename_place(to, aside)) {
    return false;
  }
  if (rename_place(from, to)) {
    unlinkat(aside.directory, aside.name.c_str(), 0);
    return true;
  }
  const int cause = errno;
  rename_place(aside, to);
  errno = cause;
  return false;
}

}  // namespace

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
  if (errno == EEXIST || exists(to)) {
    errno = EEXIST;
    return false;
  }
  return rename_place(from, to);
}

void rename_over(const Beneath::Place& from, const Beneath::Place& to, const std::string& name,
                 const std::function<std::string()>& keep) {
  const SignalsHeld held;
  if (must_step_aside(to) ? rename_in_two_steps(from, to) : rename_place(from, to)) {
    return;
  }
  const std::string cause =
      fmt::format("cannot replace {}: {}", name, std::generic_category().message(errno));
  if (exists(to) || !exists(from)) {
    throw Error(Failure::io, cause);
  }
  // Other runs clear temporary names away.
  const std::string kept =
      rename_without_replacing(from, {to.directory, to.name + ".new"}) ? name + ".new" : keep();
  throw Error(Failure::io,
              fmt::format("{}; the old file is gone, and the new one is kept as {}", cause, kept),
              "it is whole, so rename it before you run this again");
}

void sync_path(const fs::path& path) { sync_path({AT_FDCWD, path}, path); }

void sync_path(const Beneath::Place& place, const std::string& name) {
  const File file(openat(place.directory, place.name.c_str(), O_RDONLY | O_CLOEXEC), name);
  if (file.descriptor() >= 0) {
    file.sync();
  } else if (errno != EACCES) {
    throw_system_error("cannot sync " + name);
  }
}

void check_stored_size(const fs::path& file, std::uint64_t size, const std::string& name) {
  const std::optional<struct stat> status = fresh_status_of(file);
  if (!status) {
    throw_system_error("cannot find what was written to " + name);
  }
  if (std::cmp_not_equal(status->st_size, size)) {
    throw Error(Failure::io,
                fmt::format("cannot write {}: the file system has kept {} bytes of {}", name,
                            status->st_size, size),
                "write to another file system, and copy the file from there");
  }
}

}  // namespace counterchain
