#include "common/base/host.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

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

}  // namespace counterchain
