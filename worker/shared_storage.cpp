#include "worker/shared_storage.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "common/base/clock.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

// SMB counts in steps of 100 ns and sshfs in seconds. Others lie between, and some of them round.
bool same_time(std::int64_t a, std::int64_t b) {
  const std::uint64_t apart =
      static_cast<std::uint64_t>(std::max(a, b)) - static_cast<std::uint64_t>(std::min(a, b));
  for (std::int64_t step = 1; step <= 1'000'000'000; step *= 10) {
    if ((a % step == 0 || b % step == 0) && std::cmp_less(apart, step)) {
      return true;
    }
  }
  return false;
}

// O_NONBLOCK keeps a FIFO from holding the thread. With it, a lease on a file, such as an NFS
// delegation or a Samba oplock, fails the call until its holder has let go.
int open_when_free(const File& directory, const std::string& name, int flags) {
  // The kernel takes a lease away after 45 s, unless it is set otherwise.
  const double deadline = wall_seconds() + 60;
  for (;;) {
    const int opened = openat(directory.descriptor(), name.c_str(), flags | O_NONBLOCK);
    if (opened >= 0 || errno != EWOULDBLOCK || wall_seconds() > deadline) {
      return opened;
    }
    usleep(5000);
  }
}

}  // namespace

// Follows no `..` and no symbolic link, so no path leads out of the share.
File SharedStorage::open_confined(const std::string& path, int flags) const {
  if (share_.empty()) {
    throw Error(Failure::workers, "it shares no directory", "start it with --share DIR");
  }
  File at = File::open(share_, O_PATH | O_DIRECTORY, Failure::workers);
  const std::vector<std::string_view> names = split(path, '/');
  for (const std::string_view& name : names) {
    if (name.empty() || name == ".." || name.find('\0') != std::string_view::npos) {
      throw Error(Failure::workers,
                  fmt::format("the path '{}' leads out of {}", printable(path), share_));
    }
    const int access = &name == &names.back() ? flags | O_NOCTTY : O_PATH | O_DIRECTORY;
    const int opened = open_when_free(at, std::string(name), access | O_NOFOLLOW | O_CLOEXEC);
    if (opened < 0) {
      throw_system_error(fmt::format("cannot open {}/{}", share_, printable(path)),
                         Failure::workers);
    }
    at = File(opened, fmt::format("{}/{}", share_, printable(path)));
  }
  if (!S_ISREG(at.status().st_mode)) {
    throw Error(Failure::workers, at.name() + " is not a regular file");
  }
  return at;
}

Error SharedStorage::other_file() const {
  return {Failure::workers, fmt::format("it sees another file as {}", input_.name()),
          "--shared and the workers' --share must be mounts of one directory"};
}

void SharedStorage::check_input() const {
  const FileStamp stamp = input_.stamp();
  if (stamp.size != files_.input_size ||
      !same_time(stamp.modified_nanoseconds, files_.input_modified_nanoseconds)) {
    throw other_file();
  }
}

void SharedStorage::open_input() {
  input_ = open_confined(files_.input, O_RDONLY);
  check_input();
  std::array<std::uint8_t, SharedFiles::sample_size> sample{};
  const std::size_t sampled = input_.read(sample, 0);
  if (copy_of(sha256({ByteView(sample).first(sampled)})) != files_.input_sample) {
    throw other_file();
  }
}

void SharedStorage::read(std::uint64_t offset, MutableBytes out) {
  if (input_.descriptor() < 0) {
    open_input();
  }
  if (input_.read(out, offset) != out.size()) {
    throw other_file();
  }
}

void SharedStorage::write(std::uint64_t offset, ByteView bytes) {
  check_input();
  if (!is_temporary_file_name(split(files_.output, '/').back())) {
    throw Error(Failure::workers,
                fmt::format("'{}' is not a job's temporary file", printable(files_.output)));
  }
  File output = open_confined(files_.output, O_WRONLY | O_DSYNC);
  output.write(bytes, offset);
  output.close();
}

}  // namespace counterchain
