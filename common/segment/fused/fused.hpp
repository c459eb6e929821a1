#pragma once

#include <optional>

#include "common/mode/message.hpp"
#include "common/segment/gmac/gmac.hpp"

// AES in `cc` and GMAC in one pass. Each function returns the raw message's encrypted_gmac(), or
// nothing, having written nothing, where it does not apply. The padding is PKCS#7.
namespace counterchain::fused {

// As encrypt_message().
std::optional<Tag> encrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                           ByteView plaintext, MutableBytes message);

// Leaves the body in `out`, unauthenticated and with its padding unread. It does not apply unless
// the head and the trailer are those that encrypt() would make, so it reports nothing about them.
std::optional<Tag> decrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                           ByteView message, MutableBytes out);

}  // namespace counterchain::fused
