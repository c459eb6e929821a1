#pragma once

#include <optional>

#include "common/crypto/mode/message.hpp"
#include "common/format/segment/gmac/gmac.hpp"

// AES in `cc` and GMAC in one pass. Each function returns the raw message's encrypted_gmac(), or
// nothing, having written nothing, where it does not apply. The padding is PKCS#7.
namespace counterchain::fused {

// The CPU has its instructions, and it and its parts have passed their self-tests.
bool is_usable();

// As encrypt_message().
std::optional<Tag> encrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                           ByteView plaintext, MutableBytes message);

struct Decrypted {
  Tag tag;
  // Nothing, not even timing, may show this before the tag has matched. The MAC is under the
  // cipher's own key, so a forger could have it confirm a guess at a plaintext block.
  bool mac_matches;

  bool operator==(const Decrypted&) const = default;
};

// Leaves the body in `out`, unauthenticated and with its padding unread. It does not apply unless
// the head is the one that encrypt() would make.
std::optional<Decrypted> decrypt(const MessageSettings& settings, ByteView k1, ByteView k2,
                                 ByteView message, MutableBytes out);

}  // namespace counterchain::fused
