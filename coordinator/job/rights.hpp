#pragma once

#include <functional>

#include "coordinator/job/attributes.hpp"

namespace counterchain {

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
