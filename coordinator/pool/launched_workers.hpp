#pragma once

#include "coordinator/pool/launch.hpp"
#include "coordinator/pool/remote_pool.hpp"

namespace counterchain {

// An experiment cannot leave gaps among its nodes.
enum class FailedHosts { stay_down, are_left_out };

// Starts the workers all at once, with new keys, and starts connecting. They end with the pool, and
// with this process however it ends. To leave hosts out, it first waits for each.
std::unique_ptr<RemotePool> launch_workers(const std::vector<Launch>& launches,
                                           double timeout_seconds, FailedHosts failed_hosts,
                                           const Caller& caller);

}  // namespace counterchain
