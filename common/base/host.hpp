#pragma once

#include <string>

namespace counterchain {

// The cores that this process may run on.
unsigned available_cores();

std::string cpu_model();
std::string host_name();

// The same for all processes under one running kernel, whatever their namespaces. Empty if unknown.
std::string boot_id();

}  // namespace counterchain
