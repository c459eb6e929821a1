#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/placement.hpp"

namespace counterchain {

inline constexpr Option threads_option{
    "threads", "N", "run in this process (the default, on all cores within any CPU quota)"};
inline constexpr Option kernel_option{"kernel", "NAME",
                                      "auto (default), scalar, or one that `schemes` lists"};
inline constexpr Option recheck_option{"recheck", "",
                                       "have every result confirmed by a second node"};
inline constexpr Option task_size_option{
    "task-size", "SIZE", "of each task of a raw message (default: what keeps the link full)"};

// --ssh, --slurm, --cluster, --workers and what goes with them.
OptionGroup remote_options();
// Those, and --threads and --local.
OptionGroup placement_options();

// Those of which only one can be given.
std::vector<std::string_view> placement_flags();
// That one, or "threads".
std::string_view placement_from(const Options& options);
unsigned threads_from(const Options& options);
std::optional<std::uint64_t> task_size_from(const Options& options);
// Whether --node-speed is meant for real workers. One in a config file is for simulations.
bool slows_workers(const Options& options);

// The placement and --timeout, checked. A config file's flags for another placement are skipped.
EngineSettings workers_from(const Options& options);
// Those, and --kernel, --recheck, --shared and --node-speed.
EngineSettings engine_settings_from(const Options& options);

}  // namespace counterchain
