#pragma once

#include "coordinator/pool/launch.hpp"
#include "coordinator/pool/remote_pool.hpp"

namespace counterchain {

// Pools that start their own workers. Those end with the pool, and with this process however it
// ends.

inline constexpr unsigned max_local_workers = 256;

// One-thread processes on private Unix sockets. A program without a slash is looked for on the
// PATH. Each also gets those flags.
std::unique_ptr<RemotePool> start_local_workers(const std::string& program, unsigned count,
                                                const std::vector<std::string>& flags,
                                                double timeout_seconds, const Caller& caller);

// On other hosts, all at once and with new keys. If stragglers are waited for, hosts that fail are
// then left out, since an experiment can have no gaps among its nodes.
std::unique_ptr<RemotePool> launch_workers(const std::vector<Launch>& launches,
                                           double timeout_seconds, Stragglers stragglers,
                                           const Caller& caller);

}  // namespace counterchain
