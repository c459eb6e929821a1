#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <thread>

#include "common/base/clock.hpp"
#include "common/base/host.hpp"
#include "coordinator/research/measure/runner.hpp"

namespace counterchain {
namespace {

// The kernel counts idle time in hundredths of a second.
constexpr double window_seconds = 0.25;
constexpr std::chrono::milliseconds pause{120};
constexpr double seconds_between_pauses = 2;

// Of our cores. What a hypervisor steals is not idle.
double idle_seconds() {
  cpu_set_t ours{};
  sched_getaffinity(0, sizeof ours, &ours);
  double ticks = 0;
  std::ifstream stat("/proc/stat");
  std::string line;
  std::getline(stat, line);
  while (std::getline(stat, line) && line.starts_with("cpu")) {
    std::size_t core = 0;
    std::array<double, 3> working{};
    double idle = 0;
    double waiting = 0;
    std::istringstream(line.substr(3)) >> core >> working[0] >> working[1] >> working[2] >> idle >>
        waiting;
    ticks += CPU_ISSET(core, &ours) ? idle + waiting : 0;
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace

HostLoad::HostLoad(bool beside_workers) : pauses_(beside_workers) {
  // Their first pause comes at once.
  last_.wall -= pauses_ ? seconds_between_pauses : 0;
}

HostLoad::Mark HostLoad::mark() { return {wall_seconds(), process_cpu_seconds(), idle_seconds()}; }

void HostLoad::look() {
  // A sandbox may keep no count of idle time.
  if (wall_seconds() < last_.wall + (pauses_ ? seconds_between_pauses : window_seconds) ||
      last_.idle == 0) {
    return;
  }
  if (pauses_) {
    last_ = mark();
    std::this_thread::sleep_for(pause);
  }
  const Mark now = mark();
  taken_ = available_cores() -
           (now.idle - last_.idle + now.own_cpu - last_.own_cpu) / (now.wall - last_.wall);
  last_ = now;
}

bool HostLoad::leaves(double cores) const {
  const double all = available_cores();
  // No host is ever quite idle, and the count is coarse.
  const double margin = std::max(0.25, all / 20);
  return taken_ <= std::max(0.0, all - cores) + margin;
}

}  // namespace counterchain
