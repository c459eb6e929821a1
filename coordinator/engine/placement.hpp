#pragma once

#include "coordinator/engine/engine.hpp"
#include "coordinator/job/job.hpp"
#include "coordinator/pool/started_workers.hpp"

namespace counterchain {

// We start its workers on other hosts, as this user.
inline bool is_launched(const Placement& placement) { return placement.ssh || placement.slurm; }
inline bool starts_workers(const Placement& placement) {
  return is_launched(placement) || placement.local;
}
inline bool is_remote(const Placement& placement) {
  return is_launched(placement) || placement.cluster || placement.workers;
}

// Throws if they contradict each other, or pass a limit.
void check_settings(const EngineSettings& settings);
void check_task_size(std::uint64_t size);

// The usual spelling, if this CPU has such a kernel. A remote worker may have others.
std::string kernel_named(std::string_view text);

JobSettings job_settings_from(const EngineSettings& settings, const Caller& caller);

// Starts the threads or workers, or connects to them. At least one node is up.
std::unique_ptr<Pool> start_pool(const EngineSettings& settings, Stragglers stragglers,
                                 const Caller& caller);
// Starts connecting to remote workers, which it may start itself.
std::unique_ptr<RemotePool> dial_workers(const EngineSettings& settings, Stragglers stragglers,
                                         const Caller& caller);

}  // namespace counterchain
