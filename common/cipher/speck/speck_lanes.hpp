#pragma once

#include "common/cipher/cipher.hpp"

namespace counterchain {

std::vector<Kernel> speck_lane_kernels(unsigned rounds);
std::vector<Kernel> speck_5r_lane_kernels(unsigned rounds);

}  // namespace counterchain
