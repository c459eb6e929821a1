#pragma once

#include <filesystem>
#include <vector>

#include "common/base/caller.hpp"

namespace counterchain {

// A plug-in's source as a shared library for this CPU, which is removed with this object.
class CompiledPlugin {
 public:
  CompiledPlugin(const std::filesystem::path& source, const Caller& caller);

  std::filesystem::path library() const { return directory_ / "plugin.so"; }
  // The source, and all that it includes but for our header and the system's.
  std::vector<std::filesystem::path> sources() const;

 private:
  std::filesystem::path directory_;
  Cleanup remove_directory_;
  Cleanup remove_includes_;
  std::vector<Cleanup> remove_files_;
};

}  // namespace counterchain
