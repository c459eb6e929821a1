#include "common/base/beneath.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include <map>
#include <mutex>
#include "common/base/clock.hpp"
#include "common/base/file_system.hpp"
#include "common/base/letters.hpp"

namespace counterchain {
namespace {

// O_NONBLOCK keeps a FIFO from holding the thread. With it, a lease on a file, such as an NFS
// delegation or a Samba oplock, fails the call until its holder has let go.
int open_when_free(const Beneath::Place& place, int flags, mode_t mode) {
  // The kernel takes a lease away after 45 s, unless it is set otherwise.
  const double deadline = wall_seconds() + 60;
  for (;;) {
    const int opened = openat(place.directory, place.name.c_str(),
                              flags | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC, mode);
    if (opened >= 0 || errno != EWOULDBLOCK || wall_seconds() > deadline) {
      return opened;
    }
    usleep(5000);
  }
}

}  // namespace

std::pair<std::string_view, std::string_view> split_last_name(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? std::pair(std::string_view(), path)
                                         : std::pair(path.substr(0, slash), path.substr(slash + 1));
}

std::string joined_path(std::string_view directory, std::string_view name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  return std::move(
      path.append(directory).append(directory.empty() || name.empty() ? "" : "/").append(name));
}

bool is_within(std::string_view path, std::string_view directory) {
  return directory.empty() || (path.starts_with(directory) &&
                               (path.size() == directory.size() || path[directory.size()] == '/'));
}

std::string Beneath::Place::path_in_proc() const {
  return fmt::format("/proc/self/fd/{}/{}", directory, name);
}

struct Beneath::Directory {
  std::uint64_t number = 0;
  // Held while it is opened, so that threads which need it together make the calls once.
  std::mutex opening;
  File file;
};

struct Beneath::Family {
  Directory root;
  Failure failure = Failure::io;
  dev_t device = 0;
  std::mutex mutex;
  std::uint64_t last_number = 0;
  // By their parent's number, and their name.
  std::map<std::pair<std::uint64_t, std::string>, std::weak_ptr<Directory>> directories;
  std::size_t tidy_at = 0;
};

Beneath::Beneath(File root, Failure failure) : family_(std::make_shared<Family>()) {
  family_->device = refresh_names_in(root.descriptor());
  family_->root.file = std::move(root);
  family_->failure = failure;
}

dev_t Beneath::device() const { return family_->device; }

Beneath::Beneath(const std::string& root, Failure failure)
    : Beneath(File::open(root, O_PATH | O_DIRECTORY, failure), failure) {}

std::string Beneath::name_of(std::string_view path) const {
  const std::string& root = family_->root.file.name();
  return root + (path.empty() || root.ends_with('/') ? "" : "/") + escaped_text(path);
}

void Beneath::check_name(std::string_view name, std::string_view path) const {
  if (name.empty() || name == ".." || name.find('\0') != std::string_view::npos ||
      path.starts_with('/')) {
    throw Error(family_->failure,
                fmt::format("the path '{}' leads out of {}", escaped_text(path), name_of("")));
  }
}

std::shared_ptr<Beneath::Directory> Beneath::enter(const Directory& parent, std::string name,
                                                   std::string_view path) {
  check_name(name, path);
  std::unique_lock lock(family_->mutex);
  auto& directories = family_->directories;
  if (directories.size() > family_->tidy_at) {
    std::erase_if(directories, [](const auto& each) { return each.second.expired(); });
    family_->tidy_at = 2 * directories.size() + 16;
  }
  std::weak_ptr<Directory>& known = directories[{parent.number, name}];
  std::shared_ptr<Directory> directory = known.lock();
  if (!directory) {
    known = directory = std::make_shared<Directory>();
    directory->number = ++family_->last_number;
  }
  lock.unlock();
  const std::scoped_lock opening(directory->opening);
  if (directory->file.descriptor() < 0) {
    const int opened =
        open_when_free({parent.file.descriptor(), std::move(name)}, O_PATH | O_DIRECTORY, 0);
    if (opened < 0) {
      throw_system_error("cannot open " + name_of(path), family_->failure);
    }
    directory->file = File(opened, {});
    refresh_names_in(opened);
  }
  return directory;
}

Beneath::Place Beneath::place_of(std::string_view path) {
  if (path.empty()) {
    return {family_->root.file.descriptor(), "."};
  }
  const auto [directory, last_name] = split_last_name(path);
  check_name(last_name, path);
  while (!way_.empty() &&
         !is_within(directory, std::string_view(last_directory_).substr(0, way_.back().first))) {
    way_.pop_back();
  }
  last_directory_ = directory;
  const auto reached = [&]() -> const Directory& {
    return way_.empty() ? family_->root : *way_.back().second;
  };
  for (std::size_t start = way_.empty() ? 0 : way_.back().first + 1;
       start < path.size() - last_name.size();) {
    const std::size_t end = path.find('/', start);
    way_.emplace_back(end, enter(reached(), std::string(path.substr(start, end - start)), path));
    if (constexpr std::size_t most_kept = 8; way_.size() > most_kept) {
      way_.pop_front();
    }
    start = end + 1;
  }
  return {reached().file.descriptor(), std::string(last_name)};
}

std::optional<struct stat> Beneath::status_of(std::string_view path) {
  const Place place = place_of(path);
  if (struct stat status{};
      ask_status(place.directory, place.name.c_str(), AT_SYMLINK_NOFOLLOW, status)) {
    return status;
  }
  if (errno != ENOENT) {
    throw_system_error("cannot open " + name_of(path), family_->failure);
  }
  return std::nullopt;
}

File Beneath::open(std::string_view path, int flags, mode_t mode) {
  std::string name = name_of(path);
  const int opened = open_when_free(place_of(path), flags, mode);
  if (opened < 0) {
    throw_system_error("cannot open " + name, family_->failure);
  }
  return {opened, std::move(name)};
}

File Beneath::open_regular(std::string_view path, int flags, mode_t mode) {
  File file = open(path, flags, mode);
  if (!S_ISREG(file.status().st_mode)) {
    throw Error(family_->failure, file.name() + " is not a regular file");
  }
  return file;
}

}  // namespace counterchain
