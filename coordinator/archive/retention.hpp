#pragma once

#include <ctime>

#include "common/format/header/settings.hpp"

namespace counterchain {

// For each of one host's snapshots of one source, the oldest first: whether a rule keeps it.
std::vector<bool> kept_by(const Pruning& rules, const std::vector<timespec>& times);

}  // namespace counterchain
