#include "coordinator/job/replacement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace counterchain {

namespace fs = std::filesystem;

namespace {

mode_t current_umask() {
  const mode_t mask = umask(077);
  umask(mask);
  return mask;
}

void sync_directory(const fs::path& path) {
  const File directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path);
  // The file is in place by now, and not every file system or permission allows this.
  fsync(directory.descriptor());
}

}  // namespace

Error already_exists(const std::string& path) {
  return {Failure::usage, path + " already exists", "use --force to replace it"};
}

Replacement::Replacement(fs::path target, const Settings& settings)
    : target_(std::move(target)),
      directory_(target_.has_parent_path() ? target_.parent_path() : "."),
      settings_(settings) {
  int descriptor = -1;
  // An unnamed file is linked through /proc.
  if (!settings.for_workers && access("/proc/self/fd", X_OK) == 0) {
    descriptor = open(directory_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, settings.mode);
  }
  if (descriptor < 0) {
    pick_temporary_name();
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
                      settings.for_workers ? 0600 : settings.mode);
  }
  if (descriptor < 0) {
    throw_system_error("cannot create " + target_.string());
  }
  file_ = File(descriptor, target_);
  if (settings.for_workers) {
    open_to_group();
  }
}

void Replacement::pick_temporary_name() {
  temporary_ = directory_ / temporary_file_name();
  removal_ = Cleanup::remove(temporary_);
}

void Replacement::open_to_group() {
  struct stat directory{};
  if (stat(directory_.c_str(), &directory) == 0 && directory.st_gid != file_.status().st_gid) {
    // If this is refused, the workers say so when they cannot open the file.
    [[maybe_unused]] const int refused =
        fchown(file_.descriptor(), static_cast<uid_t>(-1), directory.st_gid);
  }
  // Workers only write, so the group never gets to read decrypted data.
  fchmod(file_.descriptor(), 0620);
}

bool Replacement::link_as(const fs::path& path) const {
  const std::string self = "/proc/self/fd/" + std::to_string(file_.descriptor());
  return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

// Each way fails with EEXIST if the name is taken. File systems differ in which they have.
bool Replacement::rename_without_replacing() {
  if (renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target_.c_str(), RENAME_NOREPLACE) == 0) {
    return true;
  }
  if (errno == EEXIST) {
    return false;
  }
  const File placeholder(open(target_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600),
                         target_);
  if (placeholder.descriptor() < 0) {
    return false;
  }
  if (rename(temporary_.c_str(), target_.c_str()) != 0) {
    const int cause = errno;
    unlink(target_.c_str());
    errno = cause;
    return false;
  }
  return true;
}

void Replacement::commit() {
  if ((settings_.for_workers &&
       fchmod(file_.descriptor(), settings_.mode & ~current_umask()) != 0) ||
      (fsync(file_.descriptor()) != 0 && errno != EINVAL)) {
    throw_system_error("cannot write " + target_.string());
  }
  const SignalsHeld held;
  bool named = false;
  if (!temporary_.empty()) {
    file_.close();
    named = settings_.force ? rename(temporary_.c_str(), target_.c_str()) == 0
                            : rename_without_replacing();
  } else if (settings_.force) {
    pick_temporary_name();
    named = link_as(temporary_) && rename(temporary_.c_str(), target_.c_str()) == 0;
  } else {
    named = link_as(target_);
  }
  if (!named && errno == EEXIST) {
    throw already_exists(target_);
  }
  if (!named) {
    throw_system_error("cannot create " + target_.string());
  }
  removal_.cancel();
  sync_directory(directory_);
}

}  // namespace counterchain
