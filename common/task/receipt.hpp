#pragma once

#include <string_view>

#include "common/base/secret.hpp"

namespace counterchain {

// A receipt stands for output that a node has stored, so that it can be compared with another's.

inline constexpr std::size_t receipt_key_size = 64;

// An encrypted GMAC, or with no key, the slower SHA-256. The key must not be a segment's, under
// which a receipt would be a valid tag.
Bytes receipt_for(ByteView output, const Secret& key, std::string_view kernel);

bool is_keyed(ByteView receipt);

}  // namespace counterchain
