#pragma once

#include <memory>

#include "common/base/caller.hpp"
#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// Threads of this process, each of them a node. A thread starts when it gets its first task.
std::unique_ptr<Pool> make_thread_pool(unsigned threads, const Caller& caller = {});

}  // namespace counterchain
