#include "common/base/beneath.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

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

bool is_within(std::string_view path, std::string_view directory) {
  return directory.empty() || (path.starts_with(directory) &&
                               (path.size() == directory.size() || path[directory.size()] == '/'));
}

std::string Beneath::Place::path_in_proc() const {
  return fmt::format("/proc/self/fd/{}/{}", directory, name);
}

Beneath::Beneath(File root, Failure failure) : root_(std::move(root)), failure_(failure) {
  refresh_names_in(root_.descriptor());
}

Beneath::Beneath(const std::string& root, Failure failure)
    : Beneath(File::open(root, O_PATH | O_DIRECTORY, failure), failure) {}

std::string Beneath::name_of(std::string_view path) const {
  const bool joined = path.empty() || root_.name().ends_with('/');
  return root_.name() + (joined ? "" : "/") + escaped_text(path);
}

void Beneath::check_name(std::string_view name, std::string_view path) const {
  if (name.empty() || name == ".." || name.find('\0') != std::string_view::npos ||
      path.starts_with('/')) {
    throw Error(failure_,
                fmt::format("the path '{}' leads out of {}", escaped_text(path), root_.name()));
  }
}

Beneath::Place Beneath::place_of(std::string_view path) {
  if (path.empty()) {
    return {root_.descriptor(), "."};
  }
  const auto [directory, last_name] = split_last_name(path);
  check_name(last_name, path);
  while (!way_.empty() &&
         !is_within(directory, std::string_view(last_directory_).substr(0, way_.back().first))) {
    way_.pop_back();
  }
  last_directory_ = directory;
  const auto reached = [&] { return (way_.empty() ? root_ : way_.back().second).descriptor(); };
  for (std::size_t start = way_.empty() ? 0 : way_.back().first + 1;
       start < path.size() - last_name.size();) {
    const std::size_t end = path.find('/', start);
    const Place step{reached(), std::string(path.substr(start, end - start))};
    check_name(step.name, path);
    const int opened = open_when_free(step, O_PATH | O_DIRECTORY, 0);
    if (opened < 0) {
      throw_system_error("cannot open " + name_of(path), failure_);
    }
    way_.emplace_back(end, File(opened, {}));
    refresh_names_in(opened);
    if (constexpr std::size_t most_kept = 8; way_.size() > most_kept) {
      way_.pop_front();
    }
    start = end + 1;
  }
  return {reached(), std::string(last_name)};
}

std::optional<struct stat> Beneath::status_of(std::string_view path) {
  const Place place = place_of(path);
  if (struct stat status{};
      ask_status(place.directory, place.name.c_str(), AT_SYMLINK_NOFOLLOW, status)) {
    return status;
  }
  if (errno != ENOENT) {
    throw_system_error("cannot open " + name_of(path), failure_);
  }
  return std::nullopt;
}

File Beneath::open(std::string_view path, int flags, mode_t mode) {
  std::string name = name_of(path);
  const int opened = open_when_free(place_of(path), flags, mode);
  if (opened < 0) {
    throw_system_error("cannot open " + name, failure_);
  }
  return {opened, std::move(name)};
}

File Beneath::open_regular(std::string_view path, int flags, mode_t mode) {
  File file = open(path, flags, mode);
  if (!S_ISREG(file.status().st_mode)) {
    throw Error(failure_, file.name() + " is not a regular file");
  }
  return file;
}

}  // namespace counterchain
