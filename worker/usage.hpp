#pragma once

#include "common/program/options.hpp"

namespace counterchain {

Usage worker_usage();

}  // namespace counterchain
