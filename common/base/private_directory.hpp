#pragma once

#include <string>
#include <vector>

#include "common/base/cleanup.hpp"
#include "common/base/file.hpp"

namespace counterchain {

// A new directory under TMPDIR. It goes with this object, or on a signal, along with every name
// that has been asked for.
class PrivateDirectory {
 public:
  explicit PrivateDirectory(Cleanups* cleanups);
  PrivateDirectory(const PrivateDirectory&) = delete;
  PrivateDirectory& operator=(const PrivateDirectory&) = delete;
  ~PrivateDirectory();

  const std::string& path() const { return path_; }
  // The path of a file or an empty directory that someone else will make.
  std::string reserve(std::string_view name);
  // Open for writing.
  File create(std::string_view name);

 private:
  Cleanups* cleanups_;
  std::string path_;
  std::vector<Cleanup> removals_;
};

}  // namespace counterchain
