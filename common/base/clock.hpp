#pragma once

#include <ctime>

namespace counterchain {

inline double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

inline double wall_seconds() { return seconds_on(CLOCK_MONOTONIC); }
inline double thread_cpu_seconds() { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }
inline double process_cpu_seconds() { return seconds_on(CLOCK_PROCESS_CPUTIME_ID); }

}  // namespace counterchain
