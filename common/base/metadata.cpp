#include "common/base/metadata.hpp"

#include <fcntl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace counterchain {
namespace {

// Works on a name in a directory or, given the empty name, on an open file.
class MetadataWriter {
 public:
  MetadataWriter(Beneath::Place place, const Metadata& metadata)
      : place_(std::move(place)), metadata_(metadata) {}

  // In this order, since a new owner clears set-id bits and capabilities, and a mode or an ACL may
  // forbid attributes.
  void restore(struct stat status) {
    restore_owner(status);
    restore_time();
    restore_attributes();
    if (S_ISLNK(metadata_.mode)) {
      return;
    }
    Rights rights(metadata_.mode, metadata_.attributes);
    if (status.st_gid != metadata_.group) {
      const Rights stored = rights;
      rights.lose_group();
      if (rights != stored) {
        note("group", "its rights are withheld from the group that the file has now");
      }
    }
    rights.give_acls([&](const std::string& name, const std::string& value) {
      return check(set_attribute(name, value), "ACL");
    });
    if (S_ISREG(metadata_.mode) && status.st_uid != metadata_.owner) {
      // A program must not come to run as whoever has extracted it.
      rights.mode &= ~S_ISUID;
    }
    if (rights.mode != (status.st_mode & ALLPERMS) || !rights.acls.empty()) {
      set_mode(rights.mode);
    }
  }

  void restore_within_rights(const struct stat& before, const Attributes& present) {
    restore_time();
    restore_attributes();
    Rights rights(metadata_.mode, metadata_.attributes);
    if (before.st_gid != metadata_.group) {
      rights.lose_group();
    }
    if (rights.acls != Rights(before.st_mode, present).acls) {
      rights.lose_acls();
    }
    if (is_root() && before.st_uid != metadata_.owner) {
      note("owner", "the directory was there, and is opened to nobody new");
    }
    set_mode((before.st_mode & (rights.mode | S_ISGID | S_ISVTX)) | (metadata_.mode & S_ISVTX));
  }

  void restore_time() {
    const std::array<timespec, 2> times{{{0, UTIME_OMIT}, metadata_.modified}};
    check((is_open() ? futimens(place_.directory, times.data())
                     : utimensat(place_.directory, name(), times.data(), AT_SYMLINK_NOFOLLOW)) == 0,
          "time");
  }

  struct stat status() const {
    struct stat status{};
    if (fstatat(place_.directory, name(), &status, itself) != 0) {
      throw_system_error("cannot examine a restored file");
    }
    return status;
  }

  Shortfalls shortfalls() { return std::move(shortfalls_); }

 private:
  static constexpr int itself = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
  static bool is_root() { return geteuid() == 0; }
  bool is_open() const { return place_.name.empty(); }
  const char* name() const { return place_.name.c_str(); }

  void restore_owner(struct stat& present) {
    if (present.st_gid == metadata_.group && (present.st_uid == metadata_.owner || !is_root())) {
      return;
    }
    const bool may_give = is_root();
    const bool done =
        fchownat(place_.directory, name(), may_give ? metadata_.owner : static_cast<uid_t>(-1),
                 metadata_.group, itself) == 0;
    check(done || !may_give, "owner");
    if (done) {
      // Some mounts report success, and change nothing.
      present = status();
    }
    if (may_give && done && present.st_uid != metadata_.owner) {
      note("owner", "the file system keeps none");
    }
  }

  bool set_attribute(const std::string& attribute, const std::string& value) const {
    return (is_open()
                ? fsetxattr(place_.directory, attribute.c_str(), value.data(), value.size(), 0)
                : lsetxattr(place_.path_in_proc().c_str(), attribute.c_str(), value.data(),
                            value.size(), 0)) == 0;
  }

  void restore_attributes() {
    for (const auto& [attribute, value] : metadata_.attributes) {
      if (!is_acl(attribute)) {
        check(set_attribute(attribute, value), "extended attributes");
      }
    }
  }

  void set_mode(mode_t mode) { check(fchmod(place_.directory, mode) == 0, "mode"); }

  // Returns `done`. The cause of a failure is errno's.
  bool check(bool done, const char* what) {
    if (!done) {
      note(what, std::generic_category().message(errno));
    }
    return done;
  }

  void note(const char* what, std::string cause) {
    shortfalls_.emplace_back(what, std::move(cause));
  }

  Beneath::Place place_;
  const Metadata& metadata_;
  Shortfalls shortfalls_;
};

}  // namespace

std::size_t Metadata::weight() const {
  std::size_t total = sizeof(Metadata);
  for (const auto& [name, value] : attributes) {
    total += sizeof(Attributes::value_type) + name.size() + value.size();
  }
  return total;
}

mode_t first_mode_for(const Metadata& metadata) {
  return (metadata.mode & ACCESSPERMS) | S_IRUSR | S_IWUSR;
}

Shortfalls restore_metadata(const File& file, const struct stat& status, const Metadata& metadata) {
  MetadataWriter writer({file.descriptor(), {}}, metadata);
  writer.restore(status);
  return writer.shortfalls();
}

Shortfalls restore_link_metadata(const Beneath::Place& link, const Metadata& metadata) {
  MetadataWriter writer(link, metadata);
  writer.restore(writer.status());
  return writer.shortfalls();
}

Shortfalls restore_time(const Beneath::Place& place, const Metadata& metadata) {
  MetadataWriter writer(place, metadata);
  writer.restore_time();
  return writer.shortfalls();
}

Shortfalls restore_within_rights(const File& directory, const struct stat& before,
                                 const Metadata& metadata) {
  MetadataWriter writer({directory.descriptor(), {}}, metadata);
  writer.restore_within_rights(before, attributes_of(directory).readable);
  return writer.shortfalls();
}

void drop_inherited_acls(const File& directory) {
  fremovexattr(directory.descriptor(), "system.posix_acl_access");
  fremovexattr(directory.descriptor(), "system.posix_acl_default");
}

}  // namespace counterchain
