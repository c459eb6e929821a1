#pragma once

#include <map>

#include "common/base/beneath.hpp"
#include "common/base/caller.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// Gives extracted files their owners, times, attributes and modes, as far as the user and the file
// system allow.
class MetadataWriter {
 public:
  MetadataWriter();

  // Only if the entry is a symbolic link may the place be one.
  void restore(const Beneath::Place& place, const IndexEntry& entry);
  // Once for each kind of thing that could not be restored.
  void warn(const Caller& caller) const;

 private:
  void note_if(bool failed, const std::string& what, const IndexEntry& entry);

  struct Shortfall {
    std::string example;
    std::uint64_t count = 0;
  };

  uid_t user_;
  std::map<std::string, Shortfall> shortfalls_;
};

}  // namespace counterchain
