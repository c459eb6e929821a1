#pragma once

#include "coordinator/experiment/measure/testbed.hpp"

namespace counterchain {

// The date, the hardware, the versions, and the kernel that `auto` picks for each cipher.
Testbed::Facts facts_of_this_host();

}  // namespace counterchain
