#pragma once

#include <filesystem>
#include <string>

namespace counterchain {

// The cores that this process may run on.
unsigned available_cores();

// Those, or fewer under a cgroup's CPU quota, which may be a fraction.
double usable_cores();
// Enough threads to use those. More would only be throttled.
unsigned default_threads();

// The quota from another place than /proc/self/cgroup and /sys/fs/cgroup. Infinite without a quota.
double cpu_quota(const std::filesystem::path& membership, const std::filesystem::path& mounts);

std::string cpu_model();
std::string host_name();

// The same for all processes under one running kernel, whatever their namespaces. Empty if unknown.
std::string boot_id();

// The `ulimit` that may be behind an errno value, as a hint. Empty if none is set.
std::string limit_behind(int error_number);

// ZeroMQ aborts, or retries in silence, when it runs out of either. So these make sure beforehand
// that so many more can be had, and otherwise throw an error that names the limit.
void require_descriptors(std::size_t count, const std::string& purpose);
void require_threads(std::size_t count, const std::string& purpose);

}  // namespace counterchain
