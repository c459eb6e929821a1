#include "coordinator/io/replacement.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/base/attributes.hpp"
#include "common/base/buffer.hpp"
#include "common/base/file_system.hpp"
#include "common/base/naming.hpp"
#include "common/base/text.hpp"

namespace counterchain {

namespace fs = std::filesystem;

namespace {

// Throws if renaming another file over this one would be refused.
void require_replaceable(const fs::path& file) {
  const std::string what = "cannot replace " + file.string();
  if (is_mount_point(File::open(file, O_PATH))) {
    throw Error(Failure::io, what + ": it is a mount point",
                "mount its directory instead, or redirect stdout to it");
  }
  // It removes no file, but the kernel first checks sticky bits and immutable flags, as for rename.
  if (rmdir(file.c_str()) != 0 && errno == EPERM) {
    throw_system_error(what);
  }
}

// Writes and renames a small file in the target's directory, and throws if that cannot be done.
// Returns whether such a file can be written in any order, which object stores do not allow.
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

}  // namespace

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
  return {Failure::usage, path + " already exists", {"use {} to replace it", Setting{"force"}}};
}

Replacement::Replacement(fs::path target, const FileSettings& settings, Caller caller)
    : target_(std::move(target)),
      directory_(target_.has_parent_path() ? target_.parent_path() : "."),
      settings_(settings),
      caller_(std::move(caller)) {
  if (const auto old = settings.force ? fresh_status_of(target_) : std::nullopt;
      old && S_ISREG(old->st_mode)) {
    old_ = old;
    require_replaceable(target_);
  }
  create();
}

void Replacement::create() {
  int descriptor = -1;
  // An unnamed file is linked through /proc.
  if (!settings_.for_workers && access("/proc/self/fd", X_OK) == 0) {
    descriptor = open(directory_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, settings_.mode);
  }
  if (descriptor < 0) {
    seekable_ = rehearse_writing(directory_, target_, caller_.cleanups);
    pick_temporary_name();
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, settings_.mode);
  }
  if (descriptor < 0) {
    throw_system_error("cannot create " + target_.string());
  }
  file_ = File(descriptor, target_);
  // The writer drops stored pages with POSIX_FADV_DONTNEED, which works on every version of Linux,
  // and RWF_DONTCACHE was no faster.
  writer_.emplace(file_);
  if (settings_.for_workers) {
    // Workers only write, so the group never gets to read decrypted data.
    const gid_t group = File::open(directory_, O_PATH).status().st_gid;
    final_mode_ =
        open_to_group(file_, settings_.workers_are_own ? std::nullopt : std::optional(group), 0620);
  }
}

void Replacement::move_to_new_file() {
  file_.close();
  const File reachable = File::open(temporary_, O_RDONLY);
  const Cleanup removal = std::exchange(removal_, {});
  // Otherwise this host's cache would answer for what the workers have written.
  sync_to_storage(reachable, caller_);
  reachable.leave_cache();
  create();
  const Buffer piece(mebibyte);
  for (std::uint64_t offset = 0; offset < size_; offset += piece.size()) {
    caller_.pulse();
    const MutableBytes bytes = piece.bytes().first(std::min(piece.size(), size_ - offset));
    if (reachable.read(bytes, offset) != bytes.size()) {
      throw changed_while_read(reachable.name());
    }
    write(offset, bytes);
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
  const std::optional<struct stat> now = fresh_status_of(target_);
  if (!old_ || !now || !same_file(*now, *old_) || now->st_size != old_->st_size ||
      stamp_of(*now).modified_nanoseconds != stamp_of(*old_).modified_nanoseconds) {
    throw Error(Failure::io,
                target_.string() + " was changed or replaced meanwhile, and is left as it is",
                "try again when nothing is writing to it");
  }
}

fs::path Replacement::set_old_file_aside() const {
  if (const auto old = fresh_status_of(target_); !settings_.force || !old || old->st_size == 0) {
    return {};
  }
  for (unsigned number = 1;; ++number) {
    fs::path kept =
        fmt::format("{}.old{}", target_.string(), number == 1 ? "" : fmt::format("-{}", number));
    if (rename_without_replacing({AT_FDCWD, target_}, {AT_FDCWD, kept})) {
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

// A new version has the old file's rights, and anything else at most those.
void Replacement::take_after(const struct stat& old) const {
  keep_owner_of(old);
  const struct stat own = file_.status();
  const auto [attributes, problem] = attributes_of(target_);
  Rights rights(old.st_mode & ACCESSPERMS, attributes);
  if (own.st_gid != old.st_gid) {
    rights.lose_group();
  }
  if (!settings_.is_new_version) {
    rights.lose_acls();
    fchmod(file_.descriptor(), own.st_mode & (rights.mode | S_IRWXU));
    return;
  }
  const auto copy = [&](const std::string& name, const std::string& value) {
    const bool done =
        fsetxattr(file_.descriptor(), name.c_str(), value.data(), value.size(), 0) == 0;
    if (!done) {
      caller_.tell(Notice::warning,
                   fmt::format("{} has lost its attribute {}", target_.string(), name));
    }
    return done;
  };
  for (const auto& [name, value] : attributes) {
    if (!is_acl(name)) {
      copy(name, value);
    }
  }
  if (problem != 0) {
    caller_.tell(Notice::warning,
                 fmt::format("cannot read all attributes of {}: {}", target_.string(),
                             std::generic_category().message(problem)));
  }
  // It may have inherited one.
  fremovexattr(file_.descriptor(), "system.posix_acl_access");
  rights.give_acls(copy);
  // A file system without modes has given the old file the same one.
  fchmod(file_.descriptor(), rights.mode);
}

bool Replacement::link_as(const fs::path& path) const {
  return linkat(AT_FDCWD, file_.path_in_proc().c_str(), AT_FDCWD, path.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

void Replacement::link_under_temporary_name() {
  if (!temporary_.empty()) {
    return;
  }
  pick_temporary_name();
  if (!link_as(temporary_)) {
    throw_system_error("cannot create " + target_.string());
  }
}

void Replacement::commit_after(const std::function<void()>& check) {
  if (final_mode_ && fchmod(file_.descriptor(), *final_mode_) != 0) {
    throw_system_error("cannot write " + target_.string());
  }
  if (old_) {
    take_after(*old_);
  }
  // A small file is not worth a thread.
  sync_to_storage(file_, size_ > mebibyte ? caller_ : Caller());
  if (size_ >= BulkWriter::step) {
    file_.leave_cache();
  }
  const bool was_named = !temporary_.empty();
  if (was_named) {
    file_.close();
    check_stored_size(temporary_, size_, target_);
  }
  if (settings_.is_new_version) {
    check_old_file_is_unchanged();
  }
  if (check) {
    link_under_temporary_name();
    check();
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
  // Without a journal, a file's new link or name is stored only with the file.
  was_named ? sync_path(target_) : file_.sync();
  sync_path(directory_);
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
  if (temporary_.empty() ? link_as(target_)
                         : rename_without_replacing({AT_FDCWD, temporary_}, {AT_FDCWD, target_})) {
    removal_.cancel();
    return;
  }
  if (errno != EEXIST) {
    throw_system_error("cannot create " + target_.string());
  }
  if (!settings_.force) {
    throw already_exists(target_);
  }
  link_under_temporary_name();
  if (file_.descriptor() >= 0) {
    // The old file must not go before this one's link would survive a power cut.
    file_.sync();
  }
  rename_over({AT_FDCWD, temporary_}, {AT_FDCWD, target_}, target_, [&] {
    removal_.cancel();
    return temporary_.string();
  });
  removal_.cancel();
}

}  // namespace counterchain
