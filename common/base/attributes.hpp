#pragma once

#include <functional>

#include "common/base/file.hpp"

namespace counterchain {

// Extended attributes, which include ACLs, in the order of their names. A file system without them
// gives none.
using Attributes = std::vector<std::pair<std::string, std::string>>;

struct FoundAttributes {
  Attributes readable{};
  // The errno value, if there may be others.
  int problem = 0;
};

FoundAttributes attributes_of(const File& file);
// Of a symbolic link itself, if it is one.
FoundAttributes attributes_of(const std::string& path);

// Who may use a file. Where a copy cannot have all of it, the rest is narrowed, so that nobody gets
// a right that the original denied them.
struct Rights {
  // Takes the ACLs among the attributes, but for those that only repeat the mode.
  Rights(mode_t own_mode, const Attributes& attributes);

  // The copy belongs to another group.
  void lose_group();
  void lose_acls();
  // Sets the ACLs with `set`, and loses those for which that returns false.
  void give_acls(const std::function<bool(const std::string&, const std::string&)>& set);

  bool operator==(const Rights&) const = default;

  // Without the type.
  mode_t mode;
  Attributes acls;
};

bool is_acl(std::string_view attribute);

}  // namespace counterchain
