#pragma once

#include <memory>

#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// One thread of each of a pool's first nodes. A timing means nothing unless just these took part,
// so it throws if one of them is down or is lost, or if their builds differ.
std::unique_ptr<Pool> first_nodes(Pool& whole, std::size_t count);

}  // namespace counterchain
