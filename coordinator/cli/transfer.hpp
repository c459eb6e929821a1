#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/engine.hpp"

namespace counterchain {

inline constexpr Option force_option{"force", "", "replace OUT if it exists"};
inline constexpr Option from_command_option{
    "from-command", "COMMAND", "take this shell command's output as IN, and fail if it fails"};

// -o, and the flags that say how the job is run and recorded.
OptionGroup transfer_options();

Source source_from(const Options& options);
// What errors call it.
std::string source_name(const Options& options);
Sink sink_from(const Options& options);

// Makes the call on an engine set up by the flags, with a progress bar, --stats and --trace.
Report run_job(const Options& options, const std::function<Report(Engine&, const Control&)>& call);

}  // namespace counterchain
