#include "coordinator/archive/metadata.hpp"

#include <fcntl.h>
#include <sys/xattr.h>

#include <array>
#include <system_error>

#include "common/base/letters.hpp"

namespace counterchain {
namespace {

Phrase untrusted() {
  return {"anyone with the public key could have made this snapshot; if only you can have, use {}",
          Setting{"trust-archive"}};
}

bool set_attribute(const Beneath::Place& place, const std::string& name, const std::string& value) {
  return lsetxattr(place.path_in_proc().c_str(), name.c_str(), value.data(), value.size(), 0) == 0;
}

}  // namespace

// In this order, since a new owner clears set-id bits and capabilities, and a mode or an ACL may
// forbid attributes.
void MetadataWriter::restore(const Beneath::Place& place, const IndexEntry& entry) {
  const auto [owner, group] = restore_owner(place, entry);
  restore_time(place, entry);
  restore_attributes(place, entry);
  if (S_ISLNK(entry.mode)) {
    return;
  }
  if (S_ISDIR(entry.mode)) {
    // It may have inherited them.
    lremovexattr(place.path_in_proc().c_str(), "system.posix_acl_access");
    lremovexattr(place.path_in_proc().c_str(), "system.posix_acl_default");
  }
  Rights rights(entry.mode, entry.more().attributes);
  if (group != entry.group) {
    const Rights stored = rights;
    rights.lose_group();
    if (rights != stored) {
      note("group", entry, "its rights are withheld from the group that the file has now");
    }
  }
  rights.give_acls([&](const std::string& name, const std::string& value) {
    return check(set_attribute(place, name, value), "ACL", entry);
  });
  if (S_ISREG(entry.mode) && owner != entry.owner) {
    // A program must not come to run as whoever has extracted it.
    rights.mode &= ~S_ISUID;
  }
  if (S_ISREG(entry.mode) && !is_trusted_ && (rights.mode & (S_ISUID | S_ISGID)) != 0) {
    note("set-id bits", entry, untrusted());
    rights.mode &= ~(S_ISUID | S_ISGID);
  }
  set_mode(place, rights.mode, entry);
}

void MetadataWriter::restore_within_rights(const Beneath::Place& place, const struct stat& before,
                                           const IndexEntry& entry) {
  restore_time(place, entry);
  restore_attributes(place, entry);
  Rights rights(entry.mode, entry.more().attributes);
  if (before.st_gid != entry.group) {
    rights.lose_group();
  }
  if (rights.acls != Rights(before.st_mode, attributes_of(place.path_in_proc()).readable).acls) {
    rights.lose_acls();
  }
  if (is_root_ && before.st_uid != entry.owner) {
    note("owner", entry, "the directory was there, and is opened to nobody new");
  }
  set_mode(place, (before.st_mode & (rights.mode | S_ISGID | S_ISVTX)) | (entry.mode & S_ISVTX),
           entry);
}

std::pair<uid_t, gid_t> MetadataWriter::restore_owner(const Beneath::Place& place,
                                                      const IndexEntry& entry) {
  const char* name = place.name.c_str();
  const bool done = fchownat(place.directory, name, is_root_ ? entry.owner : static_cast<uid_t>(-1),
                             entry.group, AT_SYMLINK_NOFOLLOW) == 0;
  check(done || !is_root_, "owner", entry);
  // Some mounts report success, and change nothing.
  struct stat status{};
  if (fstatat(place.directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
    throw_system_error("cannot examine " + escaped_text(entry.path));
  }
  if (is_root_ && done && status.st_uid != entry.owner) {
    note("owner", entry, "the file system keeps none");
  }
  return {status.st_uid, status.st_gid};
}

void MetadataWriter::restore_time(const Beneath::Place& place, const IndexEntry& entry) {
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, entry.modified}};
  check(utimensat(place.directory, place.name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) == 0,
        "time", entry);
}

void MetadataWriter::restore_attributes(const Beneath::Place& place, const IndexEntry& entry) {
  for (const auto& [name, value] : entry.more().attributes) {
    if (name == "security.capability" && !is_trusted_) {
      note("capabilities", entry, untrusted());
    } else if (!is_acl(name)) {
      check(set_attribute(place, name, value), "extended attributes", entry);
    }
  }
}

void MetadataWriter::set_mode(const Beneath::Place& place, mode_t mode, const IndexEntry& entry) {
  check(fchmodat(place.directory, place.name.c_str(), mode, 0) == 0, "mode", entry);
}

bool MetadataWriter::check(bool done, const std::string& what, const IndexEntry& entry) {
  if (!done) {
    note(what, entry, std::generic_category().message(errno));
  }
  return done;
}

void MetadataWriter::note(const std::string& what, const IndexEntry& entry, const Phrase& cause) {
  failures_.add_shortfall("cannot restore the " + what + " of",
                          entry.path.empty() ? "." : escaped_text(entry.path), cause);
}

}  // namespace counterchain
