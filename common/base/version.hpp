#pragma once

#include <string_view>

namespace counterchain {

std::string_view version();

// Differs between any two builds of different sources.
std::string_view build_hash();

}  // namespace counterchain
