#include "coordinator/archive/metadata.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/base/letters.hpp"

namespace counterchain {

MetadataWriter::MetadataWriter() : user_(geteuid()) {}

// In this order, since a new owner clears set-id bits and capabilities, and a mode may forbid
// attributes.
void MetadataWriter::restore(const Beneath::Place& place, const IndexEntry& entry) {
  const char* name = place.name.c_str();
  const bool is_root = user_ == 0;
  const bool has_group =
      fchownat(place.directory, name, is_root ? entry.owner : static_cast<uid_t>(-1), entry.group,
               AT_SYMLINK_NOFOLLOW) == 0;
  note_if(is_root && !has_group, "owner", entry);
  const bool has_owner = is_root ? has_group : entry.owner == user_;

  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, entry.modified}};
  note_if(utimensat(place.directory, name, times.data(), AT_SYMLINK_NOFOLLOW) != 0, "time", entry);

  if (S_ISDIR(entry.mode)) {
    // It may have inherited them.
    lremovexattr(place.path_in_proc().c_str(), "system.posix_acl_access");
    lremovexattr(place.path_in_proc().c_str(), "system.posix_acl_default");
  }
  // Last first, which puts `user.` before the ACL, and that sets a mode too.
  for (std::size_t left = entry.extras ? entry.extras->attributes.size() : 0; left != 0; --left) {
    const auto& [key, value] = entry.extras->attributes[left - 1];
    note_if(
        lsetxattr(place.path_in_proc().c_str(), key.c_str(), value.data(), value.size(), 0) != 0,
        key.starts_with("system.") ? "ACL" : "extended attributes", entry);
  }

  // A program must not come to run as whoever has extracted it.
  const mode_t unsafe = (has_owner ? 0 : S_ISUID) | (has_group ? 0 : S_ISGID);
  const mode_t mode = entry.mode & ALLPERMS & ~(S_ISREG(entry.mode) ? unsafe : 0);
  note_if(!S_ISLNK(entry.mode) && fchmodat(place.directory, name, mode, 0) != 0, "mode", entry);
}

void MetadataWriter::note_if(bool failed, const std::string& what, const IndexEntry& entry) {
  const int problem = errno;
  if (failed && shortfalls_[what].count++ == 0) {
    shortfalls_[what].example =
        fmt::format("{}: {}", entry.path.empty() ? "." : escaped_text(entry.path),
                    std::generic_category().message(problem));
  }
}

void MetadataWriter::warn(const Caller& caller) const {
  for (const auto& [what, shortfall] : shortfalls_) {
    caller.tell(Notice::caution,
                fmt::format("cannot restore the {} of {}{}", what, shortfall.example,
                            shortfall.count == 1
                                ? ""
                                : fmt::format(" (and {} more like it)", shortfall.count - 1)));
  }
}

}  // namespace counterchain
