#pragma once

#include "common/program/options.hpp"
#include "coordinator/engine/engine.hpp"

namespace counterchain {

inline constexpr Option force_option{"force", "", "replace OUT if it exists"};
inline constexpr Option from_command_option{
    "from-command", "COMMAND", "take this shell command's output as IN, and fail if it fails"};
inline constexpr Option progress_option{"progress", "",
                                        "report progress in plain lines, for a log"};
inline constexpr Option shared_option{
    "shared", "DIR",
    "this host's mount of the workers' --share; they then read and write the files themselves"};

// How a job is run and recorded, after a command's own flags.
OptionGroup work_options(std::vector<Option> own);
// Those, with -o and the flags for a single message.
OptionGroup transfer_options();

Source source_from(const Options& options);
// "-" is stdin.
Source source_at(const std::string& path);
// What errors call it.
std::string source_name(const std::string& path);
// The first operand, which must be there.
std::string required_operand(const Options& options, std::string_view what);
Sink sink_from(const Options& options);
// -o, for a command that cannot write to stdout.
std::string output_directory(const Options& options, std::string_view what);

// Makes the call on an engine set up by the flags, with a progress bar, --stats and --trace.
Report run_job(const Options& options, const std::function<Report(Engine&, const Control&)>& call);

}  // namespace counterchain
