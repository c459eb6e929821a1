#pragma once

#include "common/program/usage.hpp"

namespace counterchain {

Usage worker_usage();

}  // namespace counterchain
