#include "common/base/limits.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <array>
#include <cerrno>
#include <mutex>
#include <thread>
#include <vector>

#include "common/base/file.hpp"

namespace counterchain {
namespace {

struct Limit {
  int error_number;
  decltype(RLIMIT_AS) resource;
  std::string_view name;
  char flag;
  // As bash counts it.
  rlim_t unit;
};

// A thread that cannot have its stack also gives EAGAIN.
constexpr std::array<Limit, 7> limits{{{EMFILE, RLIMIT_NOFILE, "open files", 'n', 1},
                                       {EFBIG, RLIMIT_FSIZE, "file size", 'f', kibibyte},
                                       {ENOMEM, RLIMIT_AS, "virtual memory", 'v', kibibyte},
                                       {ENOMEM, RLIMIT_DATA, "data memory", 'd', kibibyte},
                                       {EAGAIN, RLIMIT_AS, "virtual memory", 'v', kibibyte},
                                       {EAGAIN, RLIMIT_DATA, "data memory", 'd', kibibyte},
                                       {EAGAIN, RLIMIT_NPROC, "processes and threads", 'u', 1}}};

}  // namespace

std::string limit_behind(int error_number) {
  std::vector<std::string> found;
  for (const Limit& limit : limits) {
    rlimit set{};
    if (limit.error_number == error_number && getrlimit(limit.resource, &set) == 0 &&
        set.rlim_cur != RLIM_INFINITY) {
      found.push_back(fmt::format("{} (`ulimit -{}` is {})", limit.name, limit.flag,
                                  set.rlim_cur / limit.unit));
    }
  }
  return found.empty() ? "" : fmt::format("raise the limit on {}", fmt::join(found, " or on "));
}

void require_descriptors(std::size_t count, const std::string& purpose) {
  std::vector<File> held;
  while (held.size() < count) {
    const int descriptor = open("/", O_PATH | O_CLOEXEC);
    if (descriptor < 0) {
      throw_system_error(fmt::format("{} would take {} more file descriptors, and {} are left",
                                     purpose, count, held.size()));
    }
    held.emplace_back(descriptor, purpose);
  }
}

void require_threads(std::size_t count, const std::string& purpose) {
  std::mutex gate;
  std::vector<std::jthread> held;
  const std::scoped_lock closed(gate);
  try {
    while (held.size() < count) {
      held.emplace_back([&gate] { const std::scoped_lock passed(gate); });
    }
  } catch (const std::system_error& error) {
    errno = error.code().value();
    throw_system_error(fmt::format("{} would take {} more threads, and {} can be started", purpose,
                                   count, held.size()));
  }
}

}  // namespace counterchain
