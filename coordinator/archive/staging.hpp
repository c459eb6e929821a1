#pragma once

#include <filesystem>

#include "common/base/cleanup.hpp"
#include "common/base/file.hpp"

namespace counterchain {

// A private directory in which extracted files wait until they are whole. It goes when this does,
// with all that is left in it.
class Staging {
 public:
  // Also removes those that killed runs have left in the parent.
  Staging(const std::filesystem::path& parent, Cleanups* cleanups);

  const std::filesystem::path& path() const { return path_; }
  const File& directory() const { return directory_; }
  // They can then open what they know the name of.
  void admit_workers(std::optional<gid_t> group) const;
  // Before the files get their own modes.
  void shut_workers_out() const;
  // With all that is in it.
  void keep() { removal_.cancel(); }

 private:
  std::filesystem::path path_;
  File directory_;
  Cleanup removal_;
};

}  // namespace counterchain
