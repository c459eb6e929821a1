#pragma once

#include "common/base/crew.hpp"
#include "common/task/result.hpp"

namespace counterchain {

// A sighting for each.
std::vector<Sighting> run_errands(std::span<const Errand> errands, Beneath& tree,
                                  const NodeRoot& root, Crew::Cores cores = Crew::Cores::own);
Result run_errands(const Errands& errands);

}  // namespace counterchain
