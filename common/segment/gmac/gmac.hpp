#pragma once

#include <array>
#include <string_view>

#include "common/base/bytes.hpp"

namespace counterchain {

using Tag = std::array<std::uint8_t, 16>;

// AES-256 under k2 of the AES-256-GMAC of `message` under k1 with a zero 12-byte nonce.
// `kernel` is the job's --kernel: `scalar` keeps this to libgcrypt.
Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message, std::string_view kernel);

}  // namespace counterchain
