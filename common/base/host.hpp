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

}  // namespace counterchain
