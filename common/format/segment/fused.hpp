#pragma once

#include <optional>

#include "common/crypto/mode/message.hpp"
#include "common/format/segment/gmac/gmac.hpp"

// AES in `cc` and its encrypted_gmac() in one pass. Where that does not apply, the functions write
// nothing. The padding is PKCS#7.
namespace counterchain::fused {

// The kernel has the loops, and they and their parts have passed their self-tests.
bool is_usable(const Cipher& cipher, const Kernel& kernel);

struct Sealing : MessageToEncrypt {
  ByteView k1;
  ByteView k2;
  MutableBytes tag;
};

// As encrypt_messages(), for as many of the first as its loop takes at once. Returns that number.
std::size_t encrypt(std::span<const Sealing> segments);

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
