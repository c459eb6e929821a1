#include "common/base/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <system_error>
#include <utility>

#include "common/base/file_system.hpp"
#include "common/base/host.hpp"
#include "common/base/letters.hpp"
#include "common/base/secret.hpp"

namespace counterchain {
namespace {

constexpr std::string_view temporary_prefix = ".counterchain-";
constexpr std::string_view temporary_suffix = ".tmp";

ErrorCode code_for(int error_number) {
  switch (error_number) {
    case EACCES:
      return ErrorCode::permission_denied;
    case ENOENT:
      return ErrorCode::no_such_file;
    case ENOSPC:
    case EDQUOT:
      return ErrorCode::no_space;
    default:
      return ErrorCode::other;
  }
}

// A pipe or terminal that another program made non-blocking is waited for.
bool worth_retrying(int descriptor, short event) {
  if (errno == EAGAIN) {
    pollfd wanted{descriptor, event, 0};
    poll(&wanted, 1, -1);
    return true;
  }
  return errno == EINTR;
}

}  // namespace

void throw_system_error(const std::string& what, Failure failure) {
  const int cause = errno;
  throw Error(failure, what + ": " + std::generic_category().message(cause), limit_behind(cause),
              code_for(cause));
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_.swap(other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

File File::open(const std::string& path, int flags, Failure failure) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) {
    throw_system_error("cannot open " + path, failure);
  }
  return {descriptor, path};
}

File File::duplicate(int descriptor, std::string name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
  if (copy < 0) {
    throw_system_error("cannot use " + name);
  }
  return {copy, std::move(name)};
}

struct stat File::status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) {
    throw_system_error("cannot examine " + name_);
  }
  return status;
}

struct stat File::fresh_status() const {
  struct stat status{};
  if (!ask_status(descriptor_, "", 0, status)) {
    throw_system_error("cannot examine " + name_);
  }
  return status;
}

Error changed_while_read(const std::string& name) {
  return {Failure::io, name + " changed while it was being read"};
}

std::int64_t nanoseconds_of(const timespec& time) {
  // Unsigned, because a time beyond the year 2262 overflows.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                   time.tv_nsec);
}

FileStamp stamp_of(const struct stat& status) {
  return {static_cast<std::uint64_t>(status.st_size), nanoseconds_of(status.st_mtim),
          nanoseconds_of(status.st_ctim)};
}

// SMB counts in steps of 100 ns and sshfs in seconds. Others lie between, and some of them round.
bool same_on_another_mount(const FileStamp& a, const FileStamp& b) {
  const auto [earlier, later] = std::minmax(a.modified_nanoseconds, b.modified_nanoseconds);
  const std::uint64_t apart =
      static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier);
  for (std::int64_t step = 1; step <= 1'000'000'000; step *= 10) {
    if ((earlier % step == 0 || later % step == 0) && std::cmp_less(apart, step)) {
      return a.size == b.size;
    }
  }
  return false;
}

std::string File::path_in_proc() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

std::size_t File::read(MutableBytes out, std::optional<std::uint64_t> offset) const {
  std::size_t done = 0;
  while (done < out.size()) {
    const ssize_t count = offset ? pread(descriptor_, &out[done], out.size() - done,
                                         static_cast<off_t>(*offset + done))
                                 : ::read(descriptor_, &out[done], out.size() - done);
    if (count == 0) {
      break;
    }
    if (count > 0) {
      done += count;
    } else if (!worth_retrying(descriptor_, POLLIN)) {
      throw_system_error("cannot read " + name_);
    }
  }
  return done;
}

std::optional<std::size_t> File::read_within(MutableBytes out, double seconds) const {
  pollfd wanted{descriptor_, POLLIN, 0};
  if (poll(&wanted, 1, static_cast<int>(std::ceil(1000 * seconds))) <= 0) {
    return std::nullopt;
  }
  const ssize_t count = ::read(descriptor_, out.data(), out.size());
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    throw_system_error("cannot read " + name_);
  }
  return count < 0 ? std::nullopt : std::optional<std::size_t>(count);
}

void File::write(ByteView bytes, std::optional<std::uint64_t> offset) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = offset ? pwrite(descriptor_, &bytes[done], bytes.size() - done,
                                          static_cast<off_t>(*offset + done))
                                 : ::write(descriptor_, &bytes[done], bytes.size() - done);
    if (count > 0) {
      done += count;
    } else if (count == 0) {
      throw Error(Failure::io, "cannot write " + name_ + ": it takes no more data");
    } else if (!worth_retrying(descriptor_, POLLOUT)) {
      throw_system_error("cannot write " + name_);
    }
  }
}

void File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL && errno != ENOSYS && errno != ENOTSUP) {
    throw_system_error("cannot write " + name_);
  }
}

void File::leave_cache() const { posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED); }

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    throw_system_error("cannot write " + name_);
  }
}

Pipe make_pipe(const std::string& name) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw_system_error("cannot make a pipe");
  }
  return {File(ends[0], name), File(ends[1], name)};
}

void widen_pipe(const File& file) { fcntl(file.descriptor(), F_SETPIPE_SZ, mebibyte); }

std::string make_private_directory() {
  // temp_directory_path() would fail on a TMPDIR that is set and empty.
  const char* base = std::getenv("TMPDIR");
  std::string path = std::filesystem::absolute(base != nullptr && *base != 0 ? base : "/tmp") /
                     "counterchain-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw_system_error("cannot create " + path);
  }
  return path;
}

std::string temporary_file_name() {
  std::array<std::uint8_t, 12> random{};
  fill_random(random);
  return temporary_file_name(to_hex(random));
}

std::string temporary_file_name(std::string_view label) {
  return std::string(temporary_prefix).append(label).append(temporary_suffix);
}

bool is_temporary_file_name(std::string_view name) {
  return name.starts_with(temporary_prefix) && name.ends_with(temporary_suffix);
}

void require_temporary_name(std::string_view path) {
  if (!is_temporary_file_name(path.substr(path.rfind('/') + 1))) {
    throw Error(Failure::workers, "'" + escaped_text(path) + "' is not a job's temporary file");
  }
}

}  // namespace counterchain
