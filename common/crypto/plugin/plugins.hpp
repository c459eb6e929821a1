#pragma once

#include <filesystem>
#include <vector>

#include "common/base/caller.hpp"

namespace counterchain {

struct LoadedPlugin {
  // Absolute.
  std::filesystem::path file;
  std::string cipher;
  // As Cipher::plugin_version.
  std::string version;
};

// Adds each file's cipher to ciphers(), for as long as the program runs, unless it is there
// already. It throws if other code has that name. A file that gives no cipher is left out with a
// warning, or is the error if one is needed and all are like that. Whether a cipher works is found
// when it is first used.
std::vector<LoadedPlugin> load_plugins(const std::vector<std::filesystem::path>& files,
                                       const Caller& caller, bool needs_one = true);

std::vector<std::filesystem::path> files_of(const std::vector<LoadedPlugin>& plugins);

// False in the static programs.
bool can_load_libraries();

}  // namespace counterchain
