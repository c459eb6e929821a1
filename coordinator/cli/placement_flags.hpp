#pragma once

#include <memory>

#include "common/program/options.hpp"
#include "coordinator/job/job.hpp"
#include "coordinator/pool/remote_pool.hpp"

namespace counterchain {

inline constexpr Option threads_option{"threads", "N",
                                       "run in this process (the default, on all cores)"};
inline constexpr Option kernel_option{"kernel", "NAME",
                                      "auto (default), scalar, or one that `schemes` lists"};

inline constexpr Option task_size_option{
    "task-size", "SIZE", "of each task of a raw message (default: what keeps the link full)"};

// --cluster, --workers and what goes with them.
OptionGroup remote_options();
// Those, and --threads and --local.
OptionGroup placement_options();

// "threads", "local", "cluster" or "workers".
std::string_view placement_from(const Options& options);
bool is_remote(const Options& options);
double timeout_from(const Options& options);
unsigned threads_from(const Options& options);

// Zero without the flag.
std::uint64_t task_size_from(const Options& options);
// Whether --node-speed is meant for real workers. One in a config file is for simulations.
bool slows_workers(const Options& options);

// The usual spelling, if this CPU has such a kernel. A remote worker may have others.
std::string kernel_named(std::string_view text);

// Starts the threads or workers, or connects to them. At least one node is up.
std::unique_ptr<Pool> pool_from(const Options& options,
                                Stragglers stragglers = Stragglers::are_waited_for);
// That, with any --node-speed, and without waiting for a worker that may be dead.
std::unique_ptr<Pool> job_pool_from(const Options& options);
// Starts connecting, and does not wait.
std::unique_ptr<RemotePool> remote_pool_from(const Options& options);

// --kernel, --task-size, --timeout, --recheck and --shared.
JobSettings job_settings_from(const Options& options, const Scheme& scheme);

}  // namespace counterchain
