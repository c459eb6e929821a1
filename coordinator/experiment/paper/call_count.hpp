#pragma once

#include "coordinator/experiment/measure/configuration.hpp"

namespace counterchain {

// Throws a usage error unless its calls can be counted.
void check_countable(const Configuration& configuration);

// The block-cipher calls that an encryption must make one after another, on that many nodes.
std::uint64_t calls_on_critical_path(const Configuration& configuration);

}  // namespace counterchain
