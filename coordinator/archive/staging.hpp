#pragma once

#include "common/base/beneath.hpp"
#include "coordinator/archive/paths.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {

// A private directory in which extracted files wait until they are whole. It goes when this does,
// with all that is left in it.
class Staging {
 public:
  // Also removes those that killed runs have left in the parent.
  Staging(const fs::path& parent, Cleanups* cleanups);

  const fs::path& path() const { return path_; }
  Beneath& files() { return *files_; }
  // Workers can then open what they know the name of.
  void admit_workers(std::optional<gid_t> group) const { open_to_group(directory_, group, 0710); }
  // Before the files get their own modes.
  void shut_workers_out() const { fchmod(directory_.descriptor(), 0700); }
  // With all that is in it.
  void keep() { removal_.cancel(); }

 private:
  fs::path path_;
  File directory_;
  Cleanup removal_;
  std::optional<Beneath> files_;
};

}  // namespace counterchain
