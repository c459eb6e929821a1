#pragma once

#include <optional>

#include "common/base/gcrypt.hpp"
#include "common/mode/ghash/field.hpp"
#include "common/mode/ghash/ghash_vpclmul.hpp"
#include "common/mode/mode.hpp"

namespace counterchain::gcm {

// The CPU has the instructions for our own GHASH, and that has passed its self-test.
bool kernel_is_usable();
// Only then. It fills a last part of a block up with zeros.
void add_with_kernel(Ghash hash, ByteView bytes);

// GHASH's key H and the tag's mask, for a 12-byte IV.
class HashKey {
 public:
  HashKey(BlockCipher& cipher, ByteView iv);
  HashKey(const HashKey&) = delete;
  HashKey& operator=(const HashKey&) = delete;
  ~HashKey();

  ByteView bytes() const { return derived_.view().first(16); }
  // Times H to that power, which is public.
  Element times_power(Element value, std::uint64_t exponent) const;
  // What turns a share of all the blocks into the tag, and back.
  Element ending(std::uint64_t data_size, std::uint64_t body_size) const;

 private:
  Secret derived_{32};
};

// The tag of the blocks X1 to Xn is X1·H^(n+1) + ... + Xn·H^2 + lengths·H + mask. This takes that
// sum over some blocks alone. Each later block multiplies such a share by H.
class Share {
 public:
  Share(const Keyed& keyed, const HashKey& key, ByteView iv);

  // Only the last call may end in part of a block.
  void add(ByteView bytes);
  Element finish();

 private:
  const HashKey& key_;
  // Without it, our own kernel hashes.
  std::optional<GcryptHandle> library_;
  Secret value_{16};
  std::uint64_t size_ = 0;
};

}  // namespace counterchain::gcm
