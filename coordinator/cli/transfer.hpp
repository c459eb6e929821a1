#pragma once

#include "coordinator/cli/command.hpp"

namespace counterchain {

// A job's operands, and its run.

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

// Makes the call on a new engine, with a progress bar, --stats and --trace, and logs any damage.
Report run_job(const Options& options, const EngineSettings& settings,
               const std::function<Report(Engine&, const Control&)>& call);

}  // namespace counterchain
