#pragma once

#include <string>
#include <vector>

#include "common/base/caller.hpp"
#include "common/program/options.hpp"

namespace counterchain {

// What both programs do alike.

// Sets the process up, runs `body` on the arguments, and turns an exception into an exit code.
int run_program(int argc, char** argv, int (*body)(const std::vector<std::string>&));

// -q, -v, --config, --version and --help.
OptionGroup general_options();
void apply_verbosity(const Options& options);

// Writes to stdout, and fails if it cannot.
void print(std::string_view text);
void print_version(std::string_view program);

// The log, and the signal handlers' list.
Caller program_caller();

}  // namespace counterchain
