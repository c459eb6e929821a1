#include "coordinator/io/read_ahead.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>

namespace counterchain {
namespace {

constexpr std::uint64_t step = 4 * mebibyte;
constexpr std::uint64_t most_lead = 8 * step;

// A file system that refuses the question, as those in memory or on a network do, gets no help.
bool would_wait_for_disk(const File& file, std::uint64_t offset) {
  std::uint8_t byte = 0;
  const iovec one_byte{&byte, 1};
  return preadv2(file.descriptor(), &one_byte, 1, static_cast<off_t>(offset), RWF_NOWAIT) < 0 &&
         errno == EAGAIN;
}

}  // namespace

void ReadAhead::expect(std::uint64_t offset, std::uint64_t size) {
  if (offset != std::exchange(run_end_, offset + size)) {
    run_start_ = offset;
  }
  // The lead grows with the run, so that a short range costs little more than itself.
  const std::uint64_t lead = std::min(most_lead, 4 * (run_end_ - run_start_));
  const std::uint64_t limit = (run_end_ + lead) / step * step;
  if (run_end_ - run_start_ < step || limit == wanted_.end) {
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    wanted_ = {thread_.joinable() ? std::max(run_start_, wanted_.start) : run_end_, limit};
  }
  changed_.notify_one();
  // The first limit lies about 20 MiB into the run, so a smaller file gets no thread.
  if (!thread_.joinable() && would_wait_for_disk(file_, limit)) {
    try {
      thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Under a limit on threads, the others read alone.
    }
  }
}

void ReadAhead::run(const std::stop_token& stop) {
  // The kernel keeps its record of reads for each opening, and copies nothing to /dev/null.
  const File own(open(file_.path_in_proc().c_str(), O_RDONLY | O_CLOEXEC), file_.name());
  const File nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null");
  // In a broken container it may be a plain file, which would get the plaintext.
  if (struct stat status{}; fstat(nowhere.descriptor(), &status) != 0 || !S_ISCHR(status.st_mode)) {
    return;
  }
  posix_fadvise(own.descriptor(), 0, 0, POSIX_FADV_SEQUENTIAL);
  off_t position = 0;
  const auto may_go_on = [&] {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return std::cmp_less(position, wanted_.end); });
    position = std::max(position, static_cast<off_t>(wanted_.start));
    return !stop.stop_requested();
  };
  while (may_go_on() && sendfile(nowhere.descriptor(), own.descriptor(), &position, step) > 0) {
  }
}

}  // namespace counterchain
