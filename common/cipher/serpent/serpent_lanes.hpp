#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

std::vector<Kernel> serpent_lane_kernels();

}  // namespace counterchain
