#include "common/task/alteration.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "common/base/listing.hpp"
#include "common/base/naming.hpp"
#include "common/task/pack_run.hpp"

namespace counterchain {
namespace {

// A worker may be late, and so undoes nothing that is there.
class Alteration {
 public:
  Alteration(const Errand& errand, Beneath& files, ErrandRow& row, Sighting& found,
             const NodeRoot& root, Durability& durability)
      : errand_(errand),
        files_(files),
        row_(row),
        found_(found),
        root_(root),
        durability_(durability) {}

  void run() {
    if (errand_.kind == Errand::Kind::finish) {
      complete(files_.open(errand_.path, O_RDONLY | O_DIRECTORY));
      return;
    }
    require_staged(errand_.path);
    if (errand_.kind == Errand::Kind::name) {
      name();
      return;
    }
    const Beneath::Place place = files_.place_of(errand_.path);
    if (make_at(place)) {
      return;
    }
    require(errno == EEXIST);
    if (!is_listed(place)) {
      throw twin_of_another(files_.name_of(errand_.path));
    }
    // It is from an earlier attempt.
    errno = EEXIST;
    require(S_ISDIR(metadata_.mode) ||
            (!root_.is_worker && unlinkat(place.directory, place.name.c_str(), 0) == 0 &&
             make_at(place)));
  }

 private:
  void require(bool done) const {
    if (!done) {
      throw_system_error("cannot create " + files_.name_of(errand_.kind == Errand::Kind::name
                                                               ? errand_.other
                                                               : errand_.path));
    }
  }

  void complete(File file) {
    const struct stat status = file.status();
    const bool needs_sync = durability_.admit(file, status.st_dev);
    require(metadata_.size == 0 ||
            ftruncate(file.descriptor(), static_cast<off_t>(metadata_.size)) == 0);
    found_.shortfalls = restore_metadata(file, status, metadata_);
    if (needs_sync) {
      file.sync();
    }
    file.close();
  }

  bool make_at(const Beneath::Place& place) {
    const char* name = place.name.c_str();
    if (errand_.kind == Errand::Kind::link) {
      require_staged(errand_.other);
      const Beneath::Place first = others_.place_of(errand_.other);
      return linkat(first.directory, first.name.c_str(), place.directory, name, 0) == 0;
    }
    if (S_ISDIR(metadata_.mode)) {
      return mkdirat(place.directory, name, S_IRWXU) == 0;
    }
    if (S_ISLNK(metadata_.mode)) {
      if (symlinkat(errand_.other.c_str(), place.directory, name) != 0) {
        return false;
      }
      found_.shortfalls = restore_link_metadata(place, metadata_);
      return true;
    }
    const int made = openat(place.directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            first_mode_for(metadata_));
    if (made >= 0) {
      complete(File(made, files_.name_of(errand_.path)));
    }
    return made >= 0;
  }

  void name() {
    try {
      const Beneath::Place from = files_.place_of(errand_.path);
      const Beneath::Place to = others_.place_of(errand_.other);
      S_ISDIR(metadata_.mode) ? name_directory(from, to) : name_file(from, to);
    } catch (const Error&) {
      // An earlier attempt may have done it.
      if (found_.is(Sighting::lost_the_old) || !is_gone() || !has_arrived()) {
        throw;
      }
    }
  }

  bool leads_to_smb(const Beneath::Place& to) {
    if (!row_.is_on_smb) {
      row_.is_on_smb = is_on_smb(File::duplicate(to.directory, to.name));
    }
    return *row_.is_on_smb;
  }

  bool has_arrived() {
    const std::optional<struct stat> there = others_.status_of(errand_.other);
    return there && (there->st_mode & S_IFMT) == (metadata_.mode & S_IFMT) &&
           (!S_ISREG(metadata_.mode) ||
            same_on_another_mount(stamp_of(*there),
                                  {metadata_.size, nanoseconds_of(metadata_.modified)}));
  }

  bool is_gone() {
    try {
      return !files_.status_of(errand_.path);
    } catch (const Error& error) {
      return error.code() == ErrorCode::no_such_file;
    }
  }

  void name_file(const Beneath::Place& from, const Beneath::Place& to) {
    // A directory in the way goes only if it is empty.
    if (!errand_.replaces || unlinkat(to.directory, to.name.c_str(), AT_REMOVEDIR) == 0) {
      require(rename_without_replacing(from, to) ||
              (errno == EEXIST && ends_half_a_rename(from, to)));
    } else {
      replace(from, to);
    }
    if (leads_to_smb(to)) {
      // A host keeps the file open until a rename, and closing it sets the time.
      found_.shortfalls = restore_time(to, metadata_);
    }
  }

  // Where that is a link and then an unlink, an earlier attempt may have ended between them.
  bool ends_half_a_rename(const Beneath::Place& from, const Beneath::Place& to) {
    const std::optional<struct stat> staged = files_.status_of(errand_.path);
    const std::optional<struct stat> named = others_.status_of(errand_.other);
    const bool is_half = staged && named && same_file(*staged, *named) && named->st_nlink > 1 &&
                         has_arrived() && is_listed(to);
    errno = EEXIST;
    return is_half && unlinkat(from.directory, from.name.c_str(), 0) == 0;
  }

  void replace(const Beneath::Place& from, const Beneath::Place& to) {
    try {
      rename_over(from, to, files_.name_of(errand_.other), [&] {
        found_.note(Sighting::stayed);
        return files_.name_of(errand_.path);
      });
    } catch (const Error&) {
      found_.note(Sighting::lost_the_old, !others_.status_of(errand_.other));
      throw;
    }
  }

  void name_directory(const Beneath::Place& from, const Beneath::Place& to) {
    // It also shows that the staged one is still there.
    const File staged = files_.open(errand_.path, O_PATH | O_DIRECTORY);
    require(!errand_.replaces || unlinkat(to.directory, to.name.c_str(), 0) == 0 ||
            errno == ENOENT || errno == EISDIR);
    // On SMB each file needs its own rename. Object stores may refuse a directory's.
    if (!leads_to_smb(to) && rename_without_replacing(from, to)) {
      return;
    }
    require(!is_gone());
    // By this mark, another attempt knows the directory for its own.
    const std::string mark = temporary_file_name("made");
    const bool was_marked = faccessat(staged.descriptor(), mark.c_str(), F_OK, 0) == 0;
    bool is_made = false;
    if (!others_.status_of(errand_.other)) {
      const File made(openat(staged.descriptor(), mark.c_str(),
                             O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600),
                      {});
      is_made = mkdirat(to.directory, to.name.c_str(), S_IRWXU) == 0;
      require(is_made || errno == EEXIST);
    }
    if (!is_made && !is_listed(to)) {
      throw twin_of_another(files_.name_of(errand_.other));
    }
    found_.note(is_made || was_marked ? Sighting::made_directory : Sighting::met_directory);
    const File named = others_.open(
        errand_.other, (found_.is(Sighting::made_directory) ? O_RDONLY : O_PATH) | O_DIRECTORY);
    // With any other mode, it is finished.
    if (found_.is(Sighting::made_directory) &&
        (named.status().st_mode & (S_IRWXG | S_IRWXO)) == 0) {
      drop_inherited_acls(named);
    }
  }

  const Errand& errand_;
  const Metadata& metadata_ = *errand_.metadata;
  Beneath& files_;
  ErrandRow& row_;
  Beneath& others_ = row_.others;
  Sighting& found_;
  const NodeRoot& root_;
  Durability& durability_;
};

}  // namespace

void alter(const Errand& errand, Beneath& files, ErrandRow& row, Sighting& found,
           const NodeRoot& root, Durability& durability) {
  Alteration(errand, files, row, found, root, durability).run();
}

bool is_listed(const Beneath::Place& place) {
  const File directory(openat(place.directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC), {});
  return any_name_in<32 * kibibyte>(directory.descriptor(),
                                    [&](const char* name) { return place.name == name; })
      .value_or(false);
}

Error twin_of_another(const std::string& name) {
  return {
      Failure::io,
      fmt::format("cannot create {}: the file system takes its name for another member's", name)};
}

}  // namespace counterchain
