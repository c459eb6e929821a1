#include "coordinator/archive/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "coordinator/archive/paths.hpp"
#include "coordinator/job/replacement.hpp"

namespace counterchain {
namespace {

// Safe in a signal handler, during which other threads may still be making files.
void remove_with_files(int directory, const char* path) {
  for (int round = 0; round < 100 && rmdir(path) != 0 && errno == ENOTEMPTY; ++round) {
    lseek(directory, 0, SEEK_SET);
    bool any = false;
    for_each_name(directory, [&](const char* name) {
      any |= is_temporary_file_name(name) && unlinkat(directory, name, 0) == 0;
    });
    if (!any && round != 0) {
      return;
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
  removal_ =
      Cleanup(cleanups, [this] { remove_with_files(directory_.descriptor(), path_.c_str()); });
  take_lock(directory_);
  // The files are to have the archive's ACLs, and no others.
  fremovexattr(directory_.descriptor(), "system.posix_acl_default");
}

void Staging::admit_workers(std::optional<gid_t> group) const {
  open_to_group(directory_, group, 0710);
}

void Staging::shut_workers_out() const { fchmod(directory_.descriptor(), 0700); }

}  // namespace counterchain
