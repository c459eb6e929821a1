#include "coordinator/job/replacement.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/base/text.hpp"
#include "coordinator/job/attributes.hpp"
#include "coordinator/job/naming.hpp"

namespace counterchain {

namespace fs = std::filesystem;

void sync_to_storage(const File& file, const Caller& caller) {
  caller.wait_for([own = std::make_shared<File>(File::duplicate(file.descriptor(), file.name()))] {
    own->sync();
  });
}

std::optional<mode_t> open_to_group(const File& file, std::optional<gid_t> group, mode_t mode) {
  const struct stat before = file.status();
  if (group && before.st_gid != *group) {
    // If this is refused, the workers say so when they cannot open the file.
    [[maybe_unused]] const int refused = fchown(file.descriptor(), static_cast<uid_t>(-1), *group);
  }
  return fchmod(file.descriptor(), group ? mode : mode & S_IRWXU) == 0
             ? std::optional(before.st_mode & ACCESSPERMS)
             : std::nullopt;
}

Error already_exists(const std::string& path) {
  return {Failure::usage, path + " already exists", "use --force to replace it"};
}

Replacement::Replacement(fs::path target, const Settings& settings, Caller caller)
    : target_(std::move(target)),
      directory_(target_.has_parent_path() ? target_.parent_path() : "."),
      settings_(settings),
      caller_(std::move(caller)) {
  if (struct stat old{};
      settings.force && stat(target_.c_str(), &old) == 0 && S_ISREG(old.st_mode)) {
    old_ = old;
    require_replaceable(target_);
  }
  int descriptor = -1;
  // An unnamed file is linked through /proc.
  if (!settings.for_workers && access("/proc/self/fd", X_OK) == 0) {
    descriptor = open(directory_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, settings.mode);
  }
  if (descriptor < 0) {
    seekable_ = rehearse_writing(directory_, target_, caller_.cleanups);
    pick_temporary_name();
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, settings.mode);
  }
  if (descriptor < 0) {
    throw_system_error("cannot create " + target_.string());
  }
  file_ = File(descriptor, target_);
  writer_.emplace(file_);
  if (settings.is_new_version) {
    // A file system without modes has given the old file the same one.
    fchmod(descriptor, settings.mode);
  }
  if (settings.for_workers) {
    // Workers only write, so the group never gets to read decrypted data.
    const gid_t group = File::open(directory_, O_PATH).status().st_gid;
    final_mode_ =
        open_to_group(file_, settings.workers_are_own ? std::nullopt : std::optional(group), 0620);
  }
}

void Replacement::pick_temporary_name() {
  temporary_ = directory_ / temporary_file_name();
  removal_ = Cleanup::remove(caller_.cleanups, temporary_);
}

void Replacement::write(std::uint64_t offset, ByteView bytes) {
  writer_->write(bytes, offset);
  if (!bytes.empty() && offset + bytes.size() > size_) {
    size_ = offset + bytes.size();
  }
}

void Replacement::resize(std::uint64_t size) {
  if (!seekable_) {
    return;
  }
  if (ftruncate(file_.descriptor(), static_cast<off_t>(size)) != 0) {
    throw_system_error("cannot write " + file_.name());
  }
  size_ = size;
}

void Replacement::check_old_file_is_unchanged() const {
  struct stat now{};
  if (!old_ || stat(target_.c_str(), &now) != 0 || !same_file(now, *old_) ||
      now.st_size != old_->st_size ||
      stamp_of(now).modified_nanoseconds != stamp_of(*old_).modified_nanoseconds) {
    throw Error(Failure::io,
                target_.string() + " was changed or replaced meanwhile, and is left as it is",
                "try again when nothing is writing to it");
  }
}

fs::path Replacement::set_old_file_aside() const {
  if (struct stat old{}; !settings_.force || stat(target_.c_str(), &old) != 0 || old.st_size == 0) {
    return {};
  }
  for (unsigned number = 1;; ++number) {
    fs::path kept =
        fmt::format("{}.old{}", target_.string(), number == 1 ? "" : fmt::format("-{}", number));
    if (rename_without_replacing(target_, kept)) {
      return kept;
    }
    if (errno != EEXIST) {
      throw_system_error(fmt::format("cannot keep {} as {}", target_.string(), kept.string()));
    }
  }
}

void Replacement::keep_owner_of(const struct stat& old) const {
  struct stat directory{};
  const struct stat own = file_.status();
  if (stat(directory_.c_str(), &directory) != 0 ||
      (old.st_uid == own.st_uid && old.st_gid == own.st_gid)) {
    return;
  }
  // In a place like /tmp, anyone could have put the old file there in order to be given the new
  // one.
  const bool planted = (directory.st_mode & S_ISVTX) != 0 && (directory.st_mode & S_IWOTH) != 0 &&
                       old.st_uid != own.st_uid && old.st_uid != directory.st_uid;
  if (planted || fchown(file_.descriptor(), old.st_uid, old.st_gid) != 0) {
    // The group can often be kept where the owner cannot.
    const bool grouped =
        !planted && fchown(file_.descriptor(), static_cast<uid_t>(-1), old.st_gid) == 0;
    caller_.tell(Notice::warning, fmt::format("{} belonged to {}:{}, and now belongs to {}:{}",
                                              target_.string(), old.st_uid, old.st_gid, own.st_uid,
                                              grouped ? old.st_gid : own.st_gid));
  }
}

// They include its ACL.
void Replacement::copy_attributes() const {
  for (const auto& [name, value] : attributes_of(target_, target_)) {
    if (fsetxattr(file_.descriptor(), name.c_str(), value.data(), value.size(), 0) != 0) {
      caller_.tell(Notice::warning,
                   fmt::format("{} has lost its attribute {}", target_.string(), printable(name)));
    }
  }
}

bool Replacement::link_as(const fs::path& path) const {
  return linkat(AT_FDCWD, file_.path_in_proc().c_str(), AT_FDCWD, path.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

void Replacement::commit() {
  if (settings_.is_new_version) {
    copy_attributes();
  }
  if (final_mode_ && fchmod(file_.descriptor(), *final_mode_) != 0) {
    throw_system_error("cannot write " + target_.string());
  }
  // A small file is not worth a thread.
  sync_to_storage(file_, size_ > mebibyte ? caller_ : Caller());
  if (size_ >= BulkWriter::step) {
    file_.leave_cache();
  }
  if (old_) {
    keep_owner_of(*old_);
  }
  const bool was_named = !temporary_.empty();
  if (was_named) {
    file_.close();
    check_stored_size(temporary_, size_, target_);
  }
  if (settings_.is_new_version) {
    check_old_file_is_unchanged();
  }
  fs::path kept;
  {
    const SignalsHeld held;
    Cleanup putting_back;
    if (!reason_to_keep_old_.empty()) {
      kept = set_old_file_aside();
      putting_back = Cleanup(nullptr, [&] { rename(kept.c_str(), target_.c_str()); });
    }
    take_name();
    putting_back.cancel();
  }
  sync_directory(directory_);
  if (was_named) {
    check_stored_size(target_, size_, target_);
  }
  if (!kept.empty()) {
    caller_.tell(Notice::caution,
                 fmt::format("{}, so the old {} is kept as {}", reason_to_keep_old_,
                             target_.string(), kept.string()));
  }
}

void Replacement::take_name() {
  bool named = false;
  if (!temporary_.empty()) {
    named = settings_.force ? rename(temporary_.c_str(), target_.c_str()) == 0
                            : rename_without_replacing(temporary_, target_);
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
}

}  // namespace counterchain
