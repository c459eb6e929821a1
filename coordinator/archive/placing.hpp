#pragma once

#include "coordinator/archive/choice.hpp"

namespace counterchain {

// What turns staged trees into the target's own. These come in this order.

// Returns false if a file had to stay where it was staged, although the one that it replaces is
// gone.
bool name_units(Choice& choice);
void finish_new_directories(Choice& choice);
// Once they have no hidden directories any more.
void finish_kept_directories(Choice& choice);
bool target_holds_only_members(Choice& choice);
void finish_target(Choice& choice, bool is_new, const std::function<void()>& remove_hidden);
// For when a sync of a whole file system has failed, which may have been another user's write.
void sync_each(Choice& choice);

}  // namespace counterchain
