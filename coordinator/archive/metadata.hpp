#pragma once

#include <unistd.h>

#include "common/base/beneath.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// Gives extracted files their owners, times, attributes and modes, as far as the user and the file
// system allow. What it cannot restore never gives anyone a right that they did not have.
class MetadataWriter {
 public:
  // Unless the archive is trusted, no program gets set-id bits or capabilities.
  MetadataWriter(bool is_trusted, FileFailures& failures)
      : is_trusted_(is_trusted), failures_(failures) {}

  // Only if the entry is a symbolic link may the place be one.
  void restore(const Beneath::Place& place, const IndexEntry& entry);
  // For a directory that was there. It keeps its owner and ACLs, and only the rights that the entry
  // has too.
  void restore_within_rights(const Beneath::Place& place, const struct stat& before,
                             const IndexEntry& entry);
  void restore_time(const Beneath::Place& place, const IndexEntry& entry);

 private:
  // Returns the owner and the group that it has afterwards.
  std::pair<uid_t, gid_t> restore_owner(const Beneath::Place& place, const IndexEntry& entry);
  void restore_attributes(const Beneath::Place& place, const IndexEntry& entry);
  void set_mode(const Beneath::Place& place, mode_t mode, const IndexEntry& entry);
  // Returns `done`. The cause of a failure is errno's.
  bool check(bool done, const std::string& what, const IndexEntry& entry);
  void note(const std::string& what, const IndexEntry& entry, const Phrase& cause);

  bool is_root_ = geteuid() == 0;
  bool is_trusted_;
  FileFailures& failures_;
};

}  // namespace counterchain
