#include "common/base/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <mutex>
#include <thread>

#include "common/base/file.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

// No limit is written "max" in version 2, and -1 in version 1.
double quota_of(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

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

unsigned available_cores() {
  cpu_set_t allowed{};
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : std::max(1U, std::thread::hardware_concurrency());
}

double usable_cores() {
  static const double quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  return std::min<double>(available_cores(), quota);
}

unsigned default_threads() { return static_cast<unsigned>(std::ceil(usable_cores())); }

double cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& mounts) {
  double least = INFINITY;
  std::ifstream groups(membership);
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (controllers.empty() || std::ranges::count(split(controllers, ','), "cpu") != 0) {
      // Each ancestor limits it too, and a container has its own group mounted as the root.
      std::filesystem::path group = controllers.empty() ? mounts : mounts / "cpu";
      least = std::min(least, quota_of(group));
      for (const auto& part : std::filesystem::path(path).relative_path()) {
        least = std::min(least, quota_of(group /= part));
      }
    }
  }
  return least;
}

std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    // ARM gives no name.
    if (line.starts_with("model name") || line.starts_with("CPU part")) {
      return std::string(trimmed(split(line, ':').back()));
    }
  }
  return "unknown";
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

std::string boot_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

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
