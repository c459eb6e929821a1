#pragma once

#include <string>
#include <vector>

#include "coordinator/cli/command.hpp"

namespace counterchain {

// `name` is as typed, such as "counterchain encrypt".
std::string man_page(const std::string& name, const Usage& usage);
std::string overview_man_page(const std::vector<CommandGroup>& groups);

std::string bash_completion(const std::vector<Command>& commands, const Usage& worker);

}  // namespace counterchain
