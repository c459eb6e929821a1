#pragma once

#include "common/base/bytes.hpp"

namespace counterchain {

// Throws if the bytes that the IV leaves of a block cannot hold the size.
void check_ccm_size(ByteView iv, std::uint64_t body_size);

}  // namespace counterchain
