#pragma once

#include <array>
#include <initializer_list>

#include "common/base/secret.hpp"

namespace counterchain {

using Digest = std::array<std::uint8_t, 32>;

// Of the parts, end to end.
Digest sha256(std::initializer_list<ByteView> parts);
Digest hmac_sha256(ByteView key, std::initializer_list<ByteView> parts);

// RFC 5869, for at most 255 blocks of output.
Secret hkdf_sha256(ByteView key, ByteView salt, ByteView info, std::size_t size);

}  // namespace counterchain
