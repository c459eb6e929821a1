#include "coordinator/io/input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <tuple>

#include "common/base/child.hpp"
#include "common/base/file_system.hpp"
#include "coordinator/io/read_ahead.hpp"
#include "coordinator/io/stream_input.hpp"

namespace counterchain {
namespace {

constexpr std::uint32_t metadata_events = IN_ATTRIB | IN_MOVE_SELF;

auto metadata_of(const struct stat& status) {
  return std::tuple(status.st_nlink, status.st_mode, status.st_uid, status.st_gid);
}

class SeekableInput final : public Input {
 public:
  SeekableInput(File file, std::uint64_t start, std::uint64_t end)
      : start_(start), size_(end - start) {
    read_from(std::move(file));
    ahead_.emplace(*this->file());
  }

  std::string name() const override { return file()->name(); }
  std::optional<std::uint64_t> size() const override { return size_; }

  void expect(std::uint64_t offset, std::uint64_t size) override {
    ahead_->expect(start_ + offset, size);
  }

  void move_to_end() override {
    lseek(file()->descriptor(), static_cast<off_t>(start_ + size_), SEEK_SET);
  }

  std::size_t read(std::uint64_t offset, MutableBytes out) override {
    const MutableBytes expected = part_that_exists(offset, out);
    if (file()->read(expected, start_ + offset) != expected.size()) {
      throw changed();
    }
    return expected.size();
  }

 private:
  std::uint64_t start_;
  std::uint64_t size_;
  std::optional<ReadAhead> ahead_;
};

// A pipe, or another file that cannot seek.
class FileStream : public StreamInput {
 public:
  FileStream(File file, Caller caller) : StreamInput(std::move(caller)) {
    widen_pipe(file);
    read_from(std::move(file));
  }

  std::string name() const override { return file()->name(); }

 protected:
  std::optional<std::size_t> read_within(MutableBytes out, double seconds) override {
    return file()->read_within(out, seconds);
  }
};

// Any of its commands that fails, fails it. A /bin/sh without `pipefail`, such as Debian 12's,
// hands a pipeline to bash, whose `echo` is then like its own.
std::vector<std::string> shell_words_for(const std::string& command) {
  if (command.find('|') == std::string::npos) {
    return {"/bin/sh", "-ec", "--", command};
  }
  return {"/bin/sh", "-c",
          R"((set -o pipefail) 2>/dev/null && exec /bin/sh -o pipefail -ec -- "$1"
             exec bash --posix -O xpg_echo -o pipefail -ec -- "$1")",
          "sh", command};
}

class CommandInput final : public FileStream {
 public:
  CommandInput(std::string command, Pipe pipe, Caller caller)
      : FileStream(std::move(pipe.reading), std::move(caller)),
        command_(std::move(command)),
        its_output_(std::move(pipe.writing)) {}

 private:
  std::optional<std::size_t> read_within(MutableBytes out, double seconds) override {
    if (!child_) {
      start();
    }
    const std::optional<std::size_t> count = FileStream::read_within(out, seconds);
    if (count == 0U) {
      check_status();
    }
    return count;
  }

  // Not earlier, so that a mistake in a flag runs nothing, and a prompt of its own follows ours.
  void start() {
    child_ = start_child(shell_words_for(command_), {.output = its_output_.descriptor()});
    if (!child_) {
      throw_system_error("cannot run /bin/sh");
    }
    ending_ = end_child_later(caller().cleanups, *child_);
    its_output_ = {};
  }

  // The command is not shown, since it may hold a password.
  void check_status() {
    caller().wait_until([&] { return has_exited(*child_); });
    const int status = wait_for_child(*child_);
    ending_.cancel();
    if (status != 0) {
      throw Error(Failure::io,
                  WIFSIGNALED(status)
                      ? fmt::format("the command was ended by signal {}", WTERMSIG(status))
                      : fmt::format("the command exited with status {}", WEXITSTATUS(status)),
                  "its output may not be whole, so the result was not completed");
    }
  }

  std::string command_;
  File its_output_;
  std::optional<pid_t> child_;
  Cleanup ending_;
};

}  // namespace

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

// A writer can put the modification time back, but not the ctime. That also moves for a new link or
// a chmod, so it may move only where something else shows such a cause, and nothing shows a write.
void WatchedFile::check_unchanged() const {
  if (!S_ISREG(at_start_.st_mode)) {
    return;
  }
  const struct stat status = file_.fresh_status();
  const FileStamp now = stamp_of(status);
  const FileStamp before = stamp_of(at_start_);
  // Those of a file have no name after them.
  for (inotify_event event{}; ::read(watch_.descriptor(), &event, sizeof event) > 0;) {
    events_ |= event.mask;
  }
  if (now.size != before.size || now.modified_nanoseconds != before.modified_nanoseconds ||
      (events_ & (IN_MODIFY | IN_Q_OVERFLOW)) != 0) {
    throw changed();
  }
  const bool explained =
      (events_ & metadata_events) != 0 || metadata_of(status) != metadata_of(at_start_);
  if (now != before && (!explained || (events_ & IN_CLOSE_WRITE) != 0)) {
    throw changed(": its ctime has moved, and a write cannot be ruled out");
  }
}

Error WatchedFile::changed(std::string_view how) const {
  return {Failure::io, file_.name() + " changed while it was being read" + std::string(how),
          "try again when nothing is writing to it, or use a snapshot"};
}

bool Input::starts_with(std::string_view prefix) {
  return text_of(take(0, prefix.size(), 0).bytes()) == prefix;
}

Buffer Input::take(std::uint64_t offset, std::size_t size, std::size_t spare_room) {
  const Buffer room(size + spare_room);
  return room.part(0, read(offset, room.bytes().first(size)) + spare_room);
}

std::unique_ptr<Input> open_input(const std::string& path, const Caller& caller) {
  if (path == "-") {
    return input_of(File::duplicate(STDIN_FILENO, "stdin"), caller);
  }
  refresh_way_to(path);
  // Otherwise open() would wait for a FIFO's writer, where it cannot be cancelled.
  std::error_code ignored;
  const int patience = std::filesystem::is_fifo(path, ignored) ? O_NONBLOCK : 0;
  return input_of(File::open(path, O_RDONLY | patience), caller);
}

std::unique_ptr<Input> input_of(File file, const Caller& caller) {
  const struct stat status = file.fresh_status();
  if (S_ISDIR(status.st_mode)) {
    throw Error(Failure::io, file.name() + " is a directory",
                {"{} seals a directory; an archive opens with {}", Subcommand{"archive"},
                 Subcommand{"extract"}});
  }
  // Files under /proc claim to be empty, and those under /sys to fill a page that takes no space.
  // Such files are read to their end.
  const bool true_size = S_ISREG(status.st_mode) && status.st_size > 0 &&
                         (status.st_blocks > 0 || status.st_size != getpagesize()) &&
                         !has_bytes_beyond(file, status.st_size);
  if (true_size || S_ISBLK(status.st_mode)) {
    const off_t start = lseek(file.descriptor(), 0, SEEK_CUR);
    const off_t end =
        S_ISREG(status.st_mode) ? status.st_size : lseek(file.descriptor(), 0, SEEK_END);
    if (S_ISBLK(status.st_mode)) {
      // Others share that position, and a job that fails must not have moved it.
      lseek(file.descriptor(), start, SEEK_SET);
    }
    if (start >= 0 && end >= start) {
      return std::make_unique<SeekableInput>(std::move(file), start, end);
    }
  }
  return std::make_unique<FileStream>(std::move(file), caller);
}

std::unique_ptr<Input> command_input(const std::string& command, const Caller& caller) {
  return std::make_unique<CommandInput>(command, make_pipe("the command's output"), caller);
}

}  // namespace counterchain
