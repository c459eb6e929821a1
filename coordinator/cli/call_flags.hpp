#pragma once

#include "common/crypto/plugin/plugins.hpp"
#include "common/program/options.hpp"
#include "coordinator/engine/settings.hpp"

namespace counterchain {

// The engine's table of settings, as flags.

std::vector<OptionGroup> options_of(Calls calls);
// For a command that reads the flag itself.
Option option_named(std::string_view name);

// Those of which only one can be given.
inline std::vector<std::string_view> placement_flags() {
  return {"threads", "local", "ssh", "slurm", "cluster", "workers"};
}

// A config file's flags are skipped where they were meant for another call or placement.
CallSettings call_settings_from(const Options& given, Calls call);

// Loads them on the first call, which must come before any cipher's name is looked up.
const std::vector<LoadedPlugin>& plugins_from(const Options& options);

}  // namespace counterchain
