#pragma once

#include <string>
#include <vector>

#include "common/program/options.hpp"

namespace counterchain {

// All that --help, the man pages and completion say of a command.
struct Usage {
  // What follows the name in the usage line.
  std::string_view synopsis;
  std::string_view summary;
  std::vector<std::string_view> examples;
  std::vector<OptionGroup> options;
};

std::string help_text(std::string_view name, const Usage& usage);

}  // namespace counterchain
