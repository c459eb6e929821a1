#pragma once

#include "common/base/attributes.hpp"
#include "common/base/beneath.hpp"

namespace counterchain {

// What a restored file is to have besides its content.
struct Metadata {
  // With its type.
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
  std::uint64_t size = 0;
  timespec modified{};
  Attributes attributes{};

  // About what it takes in a message.
  std::size_t weight() const;
};

// Metadata that could not be restored: "owner", "time" and so on, each with the cause.
using Shortfalls = std::vector<std::pair<std::string, std::string>>;

// These go as far as the user and the file system allow. What they cannot restore never gives
// anyone a right that they did not have.

// The mode to create a file with, in a private directory. It is most often the final one.
mode_t first_mode_for(const Metadata& metadata);
// Of a new file or directory, which has that status.
Shortfalls restore_metadata(const File& file, const struct stat& status, const Metadata& metadata);
Shortfalls restore_link_metadata(const Beneath::Place& link, const Metadata& metadata);
Shortfalls restore_time(const Beneath::Place& place, const Metadata& metadata);
// For a directory that was there. It keeps its owner and ACLs, and only the rights that the
// metadata has too.
Shortfalls restore_within_rights(const File& directory, const struct stat& before,
                                 const Metadata& metadata);

// A new directory may have them from its parent, and would pass them on.
void drop_inherited_acls(const File& directory);

}  // namespace counterchain
