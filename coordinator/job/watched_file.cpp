#include "coordinator/job/watched_file.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <tuple>
#include <utility>

namespace counterchain {
namespace {

constexpr std::uint32_t metadata_events = IN_ATTRIB | IN_MOVE_SELF;

auto metadata_of(const struct stat& status) {
  return std::tuple(status.st_nlink, status.st_mode, status.st_uid, status.st_gid);
}

}  // namespace

WatchedFile::WatchedFile(File file) : file_(std::move(file)), at_start_(file_.fresh_status()) {}

void WatchedFile::watch() {
  if (std::exchange(watched_, true) || !S_ISREG(at_start_.st_mode)) {
    return;
  }
  // A later event must not explain an earlier change.
  check_unchanged();
  watch_ = File(inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "inotify");
  inotify_add_watch(watch_.descriptor(), file_.path_in_proc().c_str(),
                    IN_MODIFY | IN_CLOSE_WRITE | metadata_events);
}

std::uint32_t WatchedFile::events_so_far() const {
  // Those of a file have no name after them.
  for (inotify_event event{}; ::read(watch_.descriptor(), &event, sizeof event) > 0;) {
    events_ |= event.mask;
  }
  return events_;
}

// A writer can put the modification time back, but not the ctime. That also moves for a new link or
// a chmod, so it may move only where something else shows such a cause, and nothing shows a write.
void WatchedFile::check_unchanged() const {
  if (!S_ISREG(at_start_.st_mode)) {
    return;
  }
  const struct stat status = file_.fresh_status();
  const FileStamp now = stamp_of(status);
  const FileStamp before = stamp_of(at_start_);
  const std::uint32_t events = events_so_far();
  if (now.size != before.size || now.modified_nanoseconds != before.modified_nanoseconds ||
      (events & (IN_MODIFY | IN_Q_OVERFLOW)) != 0) {
    throw changed();
  }
  const bool explained =
      (events & metadata_events) != 0 || metadata_of(status) != metadata_of(at_start_);
  if (now != before && (!explained || (events & IN_CLOSE_WRITE) != 0)) {
    throw changed(": its ctime has moved, and a write cannot be ruled out");
  }
}

Error WatchedFile::changed(std::string_view how) const {
  return {Failure::io, file_.name() + " changed while it was being read" + std::string(how),
          "try again when nothing is writing to it, or use a snapshot"};
}

}  // namespace counterchain
