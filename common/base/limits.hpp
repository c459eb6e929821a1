#pragma once

#include <string>

namespace counterchain {

// The `ulimit` that may be behind an errno value, as a hint. Empty if none is set.
std::string limit_behind(int error_number);

// ZeroMQ aborts, or retries in silence, when it runs out of either. So these make sure beforehand
// that so many more can be had, and otherwise throw an error that names the limit.
void require_descriptors(std::size_t count, const std::string& purpose);
void require_threads(std::size_t count, const std::string& purpose);

}  // namespace counterchain
