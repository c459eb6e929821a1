#pragma once

#include <string>

#include "common/program/options.hpp"

namespace counterchain {

// How a value that could mean two things is taken, or nothing if it is plain. Such values were
// always accepted, so they cannot be refused.
std::string doubt_about(const Option& option, std::string_view value);

}  // namespace counterchain
