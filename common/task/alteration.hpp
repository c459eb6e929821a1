#pragma once

#include "common/task/durability.hpp"

namespace counterchain {

// For errands that follow one another, and so concern one directory.
struct ErrandRow {
  Beneath others;
  std::optional<bool> is_on_smb{};
};

// Runs an errand that changes the tree, or throws.
void alter(const Errand& errand, Beneath& files, ErrandRow& row, Sighting& found,
           const NodeRoot& root, Durability& durability);

// Whether its directory has that name as it is spelt, and not only one that the file system takes
// for it.
bool is_listed(const Beneath::Place& place);
Error twin_of_another(const std::string& name);

}  // namespace counterchain
