#pragma once

#include "coordinator/cli/call_flags.hpp"
#include "coordinator/engine/placement.hpp"

namespace counterchain {

// The placement's flags, for the commands that measure.

inline const Option threads_option = option_named("threads");
inline const Option task_size_option = option_named("task-size");

inline OptionGroup placement_options() { return options_of(Calls::measure).front(); }

// Those of which only one can be given.
std::vector<std::string_view> placement_flags();
// That one, or "threads".
std::string_view placement_from(const Options& options);
unsigned threads_from(const Options& options);
std::optional<std::uint64_t> task_size_from(const Options& options);
// Whether --node-speed is meant for real workers. One in a config file is for simulations.
bool slows_workers(const Options& options);

// The placement and --timeout, checked.
EngineSettings workers_from(const Options& options);

}  // namespace counterchain
