#pragma once

#include "common/base/crew.hpp"
#include "common/task/result.hpp"

namespace counterchain {

// A sighting for each.
std::vector<Sighting> run_errands(std::span<const Errand> errands, Beneath& tree,
                                  const NodeRoot& root, Crew::Cores cores = Crew::Cores::own);
Result run_errands(const Errands& errands);

// Equal on two hosts only if both have this very directory there, and their mounts show the same of
// the files in it.
Bytes view_of(Beneath& tree);

// Whether its directory has that name as it is spelt, and not only one that the file system takes
// for it.
bool is_listed(const Beneath::Place& place);
Error twin_of_another(const std::string& name);

}  // namespace counterchain
