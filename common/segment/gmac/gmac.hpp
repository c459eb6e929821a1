#pragma once

#include <array>
#include <string_view>

#include "common/base/secret.hpp"

namespace counterchain {

using Tag = std::array<std::uint8_t, 16>;

// GHASH's key, then the tag's mask, for AES-256-GMAC with a zero nonce.
Secret hash_key_and_mask(ByteView key);

// AES-256 under k2 of the AES-256-GMAC of `message` under k1 with a zero 12-byte nonce.
// `kernel` is the job's --kernel: `scalar` keeps this to libgcrypt.
Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message, std::string_view kernel);

}  // namespace counterchain
