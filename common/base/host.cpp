#include "common/base/host.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "common/base/text.hpp"

namespace counterchain {

unsigned available_cores() {
  cpu_set_t allowed{};
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : std::max(1U, std::thread::hardware_concurrency());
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
