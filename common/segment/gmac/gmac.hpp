#pragma once

#include <array>
#include <string_view>

#include "common/base/secret.hpp"
#include "common/mode/ghash/ghash_vpclmul.hpp"

namespace counterchain {

using Tag = std::array<std::uint8_t, 16>;

// GHASH's key, then the tag's mask, for AES-256-GMAC with a zero nonce.
Secret hash_key_and_mask(ByteView key);

// AES-256 under k2 of the AES-256-GMAC of `message` under k1 with a zero 12-byte nonce.
// `kernel` is the job's --kernel: `scalar` keeps this to libgcrypt.
Tag encrypted_gmac(ByteView k1, ByteView k2, ByteView message, std::string_view kernel);

#ifdef __x86_64__
// The same, a part of the message at a time.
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

 private:
  ByteView k2_;
  Tag hash_key_{};
  Tag mask_{};
  Tag hash_{};
};
#endif

}  // namespace counterchain
