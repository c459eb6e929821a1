#pragma once

#include <string_view>
#include <vector>

#include "coordinator/cli/call_flags.hpp"
#include "coordinator/io/output.hpp"

namespace counterchain {

struct Command {
  std::string_view name;
  // What follows the name in the usage line.
  std::string_view synopsis;
  std::string_view summary;
  std::vector<std::string_view> examples;
  // The names of the flags that -h shows.
  std::vector<std::string_view> everyday;
  // Without the general ones.
  std::vector<OptionGroup> options;
  std::size_t max_operands = 0;
  // Its operands are all inputs, as a lone one is taken to be.
  bool takes_many_inputs = false;
  // Returns the exit code.
  int (*run)(const Options&) = nullptr;
};

struct CommandGroup {
  std::string_view title;
  std::vector<Command> commands;
};

std::vector<CommandGroup> command_groups();
std::vector<Command> commands();

// With the general options.
Usage usage_of(const Command& command);

// Parses the command line and the config files, and runs the command named.
int dispatch(const std::vector<std::string>& arguments);

// The first operand, or "-" for stdin.
std::string input_path(const Options& options);
Source source_at(const std::string& path);
// What errors call it.
std::string source_name(const std::string& path);

// The key, cluster and config files that a run reads.
std::vector<ProtectedFile> text_files_named(const Options& options);

inline const Option json_option = option_named("json");

}  // namespace counterchain
