#pragma once

#include <filesystem>
#include <vector>

#include "common/base/caller.hpp"
#include "common/base/private_directory.hpp"

namespace counterchain {

// A plug-in's source as a shared library for this CPU, which is removed with this object.
class CompiledPlugin {
 public:
  CompiledPlugin(const std::filesystem::path& source, const Caller& caller);

  const std::string& library() const { return library_; }
  // The source, and all that it includes but for our header and the system's.
  std::vector<std::filesystem::path> sources() const;

 private:
  PrivateDirectory directory_;
  std::string library_ = directory_.reserve("plugin.so");
  std::string list_of_sources_ = directory_.reserve("sources");
};

}  // namespace counterchain
