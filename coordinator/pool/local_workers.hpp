#pragma once

#include <memory>

#include "coordinator/pool/remote_pool.hpp"

namespace counterchain {

inline constexpr unsigned max_local_workers = 256;

// Starts one-thread worker processes on private Unix sockets. They end with the pool, and with
// this process however it ends. A program without a slash is looked for on the PATH. `share` may be
// empty.
std::unique_ptr<RemotePool> start_local_workers(const std::string& program, unsigned count,
                                                const std::string& share, double timeout_seconds,
                                                const Caller& caller);

}  // namespace counterchain
