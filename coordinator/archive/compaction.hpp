#pragma once

#include "coordinator/archive/store.hpp"

namespace counterchain {

// Copies what is still in use out of each pack that is less than half live, on this thread. Returns
// whether the index has changed. A pack that cannot be copied stays, with a warning.
bool compact(Index& index, const Store& store, const Caller& caller);

}  // namespace counterchain
