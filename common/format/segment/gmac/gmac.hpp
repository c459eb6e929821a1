#pragma once

#include <array>
#include <optional>

#include "common/base/secret.hpp"
#include "common/crypto/ghash/routines.hpp"

namespace counterchain {

using Tag = std::array<std::uint8_t, 16>;

// AES-256-GMAC with a zero 12-byte nonce. Two of these give the hash key away, so none may be
// shown.
Tag secret_gmac(ByteView k1, ByteView message);
// AES-256 under k2 of that.
Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message);
// The same by libgcrypt alone, even where our own GHASH could hash.
Tag library_gmac(ByteView k1, ByteView k2, ByteView message);

// The size of the shortest prefix that is followed by its own encrypted_gmac(). It takes one pass.
std::optional<std::size_t> find_tagged_prefix(ByteView k1, ByteView k2, ByteView bytes);

#ifdef __x86_64__
// encrypted_gmac(), a part of the message at a time.
class X86Gmac {
 public:
  // The CPU has its instructions, and it has passed its self-test.
  static bool is_usable();

  X86Gmac(ByteView k1, ByteView k2);
  X86Gmac(const X86Gmac&) = delete;
  X86Gmac& operator=(const X86Gmac&) = delete;
  ~X86Gmac();

  void add(ByteView blocks);
  // For a kernel that adds blocks itself.
  Ghash state() { return {hash_key_.data(), hash_.data()}; }
  Tag finish(ByteView rest, std::uint64_t message_size);
  // In its place, for secret_gmac().
  Tag finish_unencrypted(ByteView rest, std::uint64_t message_size);

 private:
  ByteView k2_;
  Tag hash_key_{};
  Tag mask_{};
  Tag hash_{};
};
#endif

}  // namespace counterchain
