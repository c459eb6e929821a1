#pragma once

#include "common/base/beneath.hpp"

namespace counterchain {

// Equal on two hosts only if both have this very directory there, and their mounts show the same of
// the files in it.
Bytes view_of(Beneath& tree);

}  // namespace counterchain
