#include "common/task/errand_run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <linux/capability.h>
#include <sys/syscall.h>
#include <fstream>
#include "common/base/listing.hpp"
#include "common/base/naming.hpp"
#include "common/task/durability.hpp"
#include "common/task/pack_run.hpp"

namespace counterchain {
namespace {

// What costs a call, and is the same for a whole file system. For any thread.
class DeviceFacts {
 public:
  bool has_lasting_inodes_on(dev_t device, const File& file) {
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = lasting_.try_emplace(device);
    return known->second = is_new ? has_lasting_inodes(file) : known->second;
  }

 private:
  std::mutex mutex_;
  std::map<dev_t, bool> lasting_;
};

std::string packed_names_in(const File& directory) {
  std::vector<std::string> names = names_in(directory);
  std::ranges::sort(names);
  // A directory that changes meanwhile may give one twice.
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::string packed;
  for (const std::string& name : names) {
    packed.append(name).push_back('\0');
  }
  return packed;
}

std::uint32_t powers_over_metadata() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> held{};
  syscall(SYS_capget, &header, held.data());
  return held[0].effective &
         (1U << CAP_SYS_ADMIN | 1U << CAP_CHOWN | 1U << CAP_FOWNER | 1U << CAP_SETFCAP);
}

// In a container, owners may have other numbers.
std::string maps_of_ids() {
  std::array<std::string, 2> maps;
  std::getline(std::ifstream("/proc/self/uid_map"), maps[0], '\0');
  std::getline(std::ifstream("/proc/self/gid_map"), maps[1], '\0');
  return maps[0] + maps[1];
}

// One errand that only reads.
class Inquiry {
 public:
  Inquiry(const Errand& errand, Beneath& files, Sighting& found, DeviceFacts& devices)
      : errand_(errand), files_(files), found_(found), devices_(devices) {}

  void run() {
    if (errand_.kind == Errand::Kind::list) {
      found_.content = packed_names_in(files_.open(path_, O_RDONLY | O_DIRECTORY));
    } else if (errand_.kind == Errand::Kind::describe) {
      describe();
    } else if (const std::optional<struct stat> status = files_.status_of(path_)) {
      take_status(*status);
      if (errand_.kind == Errand::Kind::look) {
        S_ISDIR(status->st_mode) ? look_at_directory() : look_at_file();
      }
    }
  }

 private:
  void take_status(const struct stat& status) {
    found_.status = status;
    found_.note(Sighting::other_device, status.st_dev != files_.device());
  }

  void look_at_directory() {
    if (errand_.entering == Errand::Entering::none ||
        (errand_.entering == Errand::Entering::on_own_device &&
         found_.is(Sighting::other_device))) {
      return;
    }
    const File directory = files_.open(path_, O_RDONLY | O_DIRECTORY);
    found_.content = packed_names_in(directory);
    found_.attributes = attributes_of(directory);
    found_.note(Sighting::mount_point, is_mount_point(directory));
    found_.note(Sighting::lasting_inodes,
                devices_.has_lasting_inodes_on(found_.status.st_dev, directory));
  }

  void look_at_file() {
    if (found_.status.st_nlink > 1) {
      found_.handle = handle_of(files_.open(path_, O_PATH));
    }
    if (S_ISLNK(found_.status.st_mode)) {
      const Beneath::Place place = files_.place_of(path_);
      std::array<char, PATH_MAX> target;
      const ssize_t size =
          readlinkat(place.directory, place.name.c_str(), target.data(), target.size());
      if (size <= 0) {
        throw_system_error("cannot read the link " + files_.name_of(path_));
      }
      found_.content.assign(target.data(), size);
      found_.attributes = attributes_of(place.path_in_proc());
    }
  }

  void describe() {
    const File file = files_.open(path_, O_RDONLY);
    take_status(file.fresh_status());
    if (const struct stat& status = found_.status; S_ISREG(status.st_mode)) {
      found_.attributes = attributes_of(file);
      found_.note(Sighting::irregular,
                  has_bytes_beyond(file, status.st_size) || has_holes(file, status.st_size));
    }
  }

  const Errand& errand_;
  const std::string& path_ = errand_.path;
  Beneath& files_;
  Sighting& found_;
  DeviceFacts& devices_;
};

// For errands that follow one another, and so concern one directory.
struct Row {
  Beneath others;
  std::optional<bool> is_on_smb{};
};

// One errand that changes the tree. A worker may be late, and so undoes nothing that is there.
class Alteration {
 public:
  Alteration(const Errand& errand, Beneath& files, Row& row, Sighting& found, const NodeRoot& root,
             Durability& durability)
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
    if (found_.is(Sighting::made_directory)) {
      drop_inherited_acls(named);
    }
  }

  const Errand& errand_;
  const Metadata& metadata_ = *errand_.metadata;
  Beneath& files_;
  Row& row_;
  Beneath& others_ = row_.others;
  Sighting& found_;
  const NodeRoot& root_;
  Durability& durability_;
};

class ErrandRun {
 public:
  ErrandRun(std::span<const Errand> errands, const NodeRoot& root)
      : errands_(errands), root_(root) {}

  Result run(Beneath& tree, Crew::Cores cores) {
    result_.sightings.resize(errands_.size());
    std::vector<std::size_t> starts;
    for (std::size_t number = 0; number < errands_.size(); ++number) {
      if (number == 0 || !errands_[number].follows) {
        starts.push_back(number);
      }
    }
    starts.push_back(errands_.size());
    const auto step = [&](std::size_t row, Beneath& files) {
      return run_row(starts[row], starts[row + 1], files);
    };
    root_.crew->for_each(starts.size() - 1, tree, step, [&] { root_.advance(0); }, cores);
    durability_.finish(result_.faults);
    return std::move(result_);
  }

 private:
  std::uint64_t run_row(std::size_t first, std::size_t end, Beneath& files) {
    constexpr std::uint64_t calls_beyond_a_status = 6;
    std::optional<Row> row;
    std::uint64_t calls = 0;
    for (std::size_t number = first; number < end; ++number) {
      const Errand& errand = errands_[number];
      Sighting& found = result_.sightings[number];
      found.number = static_cast<std::uint32_t>(number);
      try {
        if (root_.is_worker && bytes_found_ > most_bytes_of_a_reply) {
          throw Error(Failure::workers, "the reply is full");
        }
        if (errand.changes()) {
          Alteration(errand, files, row ? *row : row.emplace(files), found, root_, durability_)
              .run();
        } else {
          Inquiry(errand, files, found, devices_).run();
        }
      } catch (const Error& error) {
        found.problem = std::make_shared<Error>(error);
      }
      bytes_found_ += found.content.size();
      for (const auto& [name, value] : found.attributes.readable) {
        bytes_found_ += name.size() + value.size();
      }
      const bool is_status = errand.kind <= Errand::Kind::look && !S_ISDIR(found.status.st_mode);
      calls += is_status ? 1 : calls_beyond_a_status;
    }
    return calls;
  }

  std::span<const Errand> errands_;
  const NodeRoot& root_;
  static constexpr std::uint64_t most_bytes_of_a_reply = 32 * mebibyte;
  std::atomic<std::uint64_t> bytes_found_ = 0;
  DeviceFacts devices_;
  Durability durability_{root_, false};
  Result result_;
};

}  // namespace

std::vector<Sighting> run_errands(std::span<const Errand> errands, Beneath& tree,
                                  const NodeRoot& root, Crew::Cores cores) {
  return ErrandRun(errands, root).run(tree, cores).sightings;
}

Result run_errands(const Errands& errands) {
  const NodeRoot& root = *errands.root;
  if (std::ranges::any_of(errands.list, &Errand::changes)) {
    require_leave_to_create(root);
  }
  Beneath share = open_root(root.path, Failure::workers);
  std::optional<Beneath> tree;
  try {
    tree.emplace(share.open(errands.tree, O_PATH | O_DIRECTORY));
  } catch (const Error& error) {
    return {.faults = {{.cause = error.what(), .code = error.code()}}};
  }
  Bytes view = errands.shows_view ? view_of(*tree) : Bytes();
  Result result = ErrandRun(errands.list, root).run(*tree, Crew::Cores::own);
  result.view = std::move(view);
  return result;
}

Bytes view_of(Beneath& tree) {
  const Beneath::Place top = tree.place_of("");
  const File directory = File::duplicate(top.directory, tree.name_of(""));
  const struct stat status = directory.fresh_status();
  const auto has_none_of = [&](const char* attribute) {
    return lgetxattr(top.path_in_proc().c_str(), attribute, nullptr, 0) < 0 && errno == ENOTSUP;
  };
  const std::uint32_t type = file_system_type(directory);
  // A file server goes by no capability, and shows nothing in `trusted.`.
  const std::string facts = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {}", status.st_ino, status.st_mode, status.st_uid,
      status.st_gid, nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim), type,
      has_none_of("user.counterchain"), has_none_of("system.posix_acl_access"),
      is_a_file_servers(type) ? 0 : powers_over_metadata(), maps_of_ids(), handle_of(directory));
  return copy_of(sha256({bytes_of(facts)}));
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
