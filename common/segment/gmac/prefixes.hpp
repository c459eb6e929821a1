#pragma once

#include <optional>

#include "common/base/bytes.hpp"

namespace counterchain {

// The size of the shortest prefix that is followed by its own encrypted_gmac(). It takes one pass.
std::optional<std::size_t> find_tagged_prefix(ByteView k1, ByteView k2, ByteView bytes);

}  // namespace counterchain
