#include "coordinator/io/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "common/base/file_system.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {
namespace {

// A pipe, a socket, a device, or any other open file that is written from where it stands.
class StreamOutput final : public Output {
 public:
  StreamOutput(File file, Caller caller)
      : file_(std::move(file)), type_(file_.status().st_mode), caller_(std::move(caller)) {
    if (S_ISFIFO(type_)) {
      widen_pipe(file_);
      relay_ = make_pipe(file_.name());
      widen_pipe(relay_.writing);
      fcntl(relay_.writing.descriptor(), F_SETFL, O_NONBLOCK);
    }
  }

  // Even for a stdout that is redirected to a regular file, so that any failure leaves a correct
  // prefix of the result there.
  bool seekable() const override { return false; }
  bool is_device() const override { return S_ISBLK(type_); }
  bool is_terminal() const override { return isatty(file_.descriptor()) != 0; }
  const File* file() const override { return &file_; }
  void write(std::uint64_t offset, ByteView bytes) override { write_for(caller_, offset, bytes); }

  void write_for(const Caller& caller, std::uint64_t /*offset*/, ByteView bytes) override {
    for (ByteView rest = bytes; !rest.empty();) {
      rest = rest.subspan(write_some(caller, rest));
    }
    if (is_stored() && BulkWriter::passes_a_step(bytes, written_)) {
      file_.leave_cache();
    }
    written_ += bytes.size();
  }

  void commit() override {
    if (is_stored()) {
      sync_to_storage(file_, caller_);
    }
    if (is_stored() && written_ >= BulkWriter::step) {
      file_.leave_cache();
    }
    file_.close();
  }

 private:
  bool is_stored() const { return S_ISREG(type_) || is_device(); }

  // Repeats a call that does not wait, and returns how many bytes it has passed on.
  std::size_t when_there_is_room(const Caller& caller, const std::function<ssize_t()>& call) const {
    for (;;) {
      if (const ssize_t count = call(); count >= 0) {
        return count;
      }
      if (errno != EAGAIN && errno != EINTR) {
        throw_system_error("cannot write " + file_.name());
      }
      caller.pulse();
      pollfd wanted{file_.descriptor(), POLLOUT, 0};
      poll(&wanted, 1, static_cast<int>(1000 * pulse_seconds));
    }
  }

  // O_NONBLOCK would change the file for all who share it, so each call asks not to wait. For a
  // pipe only splice() can, and it takes the bytes from another pipe without copying them.
  std::size_t write_some(const Caller& caller, ByteView bytes) const {
    if (S_ISSOCK(type_)) {
      return when_there_is_room(caller, [&] {
        return send(file_.descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT);
      });
    }
    if (!S_ISFIFO(type_)) {
      file_.write(bytes);
      return bytes.size();
    }
    const std::size_t size = when_there_is_room(
        caller, [&] { return ::write(relay_.writing.descriptor(), bytes.data(), bytes.size()); });
    for (std::size_t left = size; left != 0;) {
      left -= when_there_is_room(caller, [&] {
        return splice(relay_.reading.descriptor(), nullptr, file_.descriptor(), nullptr, left,
                      SPLICE_F_NONBLOCK);
      });
    }
    return size;
  }

  File file_;
  mode_t type_;
  Caller caller_;
  Pipe relay_;
  std::uint64_t written_ = 0;
};

void refuse_protected(const File& output, const std::vector<ProtectedFile>& files, bool replaces) {
  const mode_t type = output.status().st_mode;
  // A terminal or a socket can be read and written at once.
  if (S_ISCHR(type) || S_ISSOCK(type)) {
    return;
  }
  for (const ProtectedFile& file : files) {
    if (!(replaces && file.may_be_replaced) && file.may_be(output)) {
      throw Error(Failure::usage,
                  fmt::format("{} is the same file as {}", output.name(), file.role),
                  "write to another name");
    }
  }
}

// Such a name means the open stream, not a file behind it to be replaced.
std::optional<int> descriptor_named(std::string_view path) {
  if (path == "-" || path == "/dev/stdout" || path == "/dev/stderr") {
    return path == "/dev/stderr" ? STDERR_FILENO : STDOUT_FILENO;
  }
  for (const std::string_view prefix : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(prefix)) {
      return static_cast<int>(parse_count(path.substr(prefix.size()), "a descriptor", 0, INT_MAX));
    }
  }
  return std::nullopt;
}

// open() would wait for the reader, where it cannot be cancelled.
File open_fifo(const std::string& path, const Caller& caller) {
  int descriptor = -1;
  caller.wait_until([&] {
    descriptor = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    return descriptor >= 0 || errno != ENXIO;
  });
  if (descriptor < 0) {
    throw_system_error("cannot open " + path);
  }
  return {descriptor, path};
}

}  // namespace

bool ProtectedFile::may_be(const File& other) const {
  const struct stat its = other.status();
  if (S_ISBLK(its.st_mode) && S_ISBLK(status.st_mode)) {
    return its.st_rdev == status.st_rdev;
  }
  return same_file(its, status) && (handle.empty() || handle == handle_of(other));
}

ProtectedFile protect(const File& file, std::string role, bool may_be_replaced) {
  return {file.status(), std::move(role), may_be_replaced, handle_of(file)};
}

void protect_text_file(const std::string& path, const std::string& role,
                       std::vector<ProtectedFile>& files) {
  const File file(means_stdin(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                    : open(path.c_str(), O_PATH | O_CLOEXEC),
                  path);
  if (file.descriptor() >= 0) {
    files.push_back(protect(file, role));
  }
}

void refuse_remote_name(const std::string& path) {
  // The second is a time of day, as in backup-10:30.cch.
  if (fnmatch("[!/:]*:*", path.substr(0, path.find('/')).c_str(), 0) == 0 &&
      fnmatch("*[0-9][0-9]:[0-9][0-9][!0-9]*", (path.substr(0, path.find(':') + 4) + ".").c_str(),
              0) != 0) {
    throw Error(
        Failure::usage,
        path + " looks like a place on another host, but outputs are written on this one",
        fmt::format("mount that storage, or copy the result there afterwards; for a name on "
                    "this host, write ./{} or its full path",
                    path));
  }
}

std::unique_ptr<Output> output_of(File file, const std::vector<ProtectedFile>& protected_files,
                                  const Caller& caller) {
  refuse_protected(file, protected_files, false);
  return std::make_unique<StreamOutput>(std::move(file), caller);
}

std::unique_ptr<Output> open_output(const std::string& path, const FileSettings& settings,
                                    const std::vector<ProtectedFile>& protected_files,
                                    const Caller& caller) {
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    return output_of(File::duplicate(*descriptor, path == "-" ? "stdout" : path), protected_files,
                     caller);
  }
  if (!settings.is_new_version) {
    refuse_remote_name(path);
  }
  refresh_way_to(path);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.ends_with('/')) {
      throw_system_error("cannot create " + path);
    }
    if (lstat(path.c_str(), &status) == 0) {
      throw Error(Failure::io, path + " is a link to a file that does not exist");
    }
    return std::make_unique<Replacement>(path, settings, caller);
  }
  refuse_protected(File::open(path, O_PATH), protected_files, S_ISREG(status.st_mode));
  if (S_ISDIR(status.st_mode)) {
    throw Error(Failure::io, path + " is a directory", "name a file in it");
  }
  if ((S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)) && !settings.force) {
    throw already_exists(path);
  }
  if (!S_ISREG(status.st_mode)) {
    return std::make_unique<StreamOutput>(
        S_ISFIFO(status.st_mode) ? open_fifo(path, caller) : File::open(path, O_WRONLY), caller);
  }
  FileSettings as_private = settings;
  as_private.mode &= status.st_mode | S_IRWXU;
  // A symbolic link stays, and the file that it leads to is replaced.
  return std::make_unique<Replacement>(
      std::filesystem::is_symlink(path) ? std::filesystem::canonical(path).string() : path,
      as_private, caller);
}

}  // namespace counterchain
