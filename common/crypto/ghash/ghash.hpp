#pragma once

#include <array>
#include <optional>

#include "common/base/gcrypt.hpp"
#include "common/base/secret.hpp"
#include "common/crypto/cipher/block_cipher.hpp"
#include "common/crypto/ghash/routines.hpp"

namespace counterchain::gcm {

// Of GCM's field, in which the first bit is the constant term (SP 800-38D, section 6.3).
struct Element {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static Element load(const std::uint8_t* from) { return {load_be64(from), load_be64(from + 8)}; }
  void store(std::uint8_t* to) const {
    store_be64(high, to);
    store_be64(low, to + 8);
  }
  bool is_zero() const { return (high | low) == 0; }
  Element operator^(const Element& other) const { return {high ^ other.high, low ^ other.low}; }
};

// Multiplies by one secret factor, with no branch or address that depends on either side.
class Multiplier {
 public:
  explicit Multiplier(Element factor) {
    for (Element& power : times_x_) {
      power = factor;
      factor = {factor.high >> 1 ^ (-(factor.low & 1) & 0xe1ULL << 56),
                factor.low >> 1 | factor.high << 63};
    }
  }
  Multiplier(const Multiplier&) = delete;
  Multiplier& operator=(const Multiplier&) = delete;
  ~Multiplier() { wipe(times_x_.data(), sizeof times_x_); }

  // By the element that is zero but for `width` bits from that one on.
  Element times_bits(std::uint64_t bits, std::size_t first, std::size_t width) const {
    Element sum;
    for (std::size_t i = first + width; i-- > first; bits >>= 1) {
      const std::uint64_t mask = -(bits & 1);
      sum = sum ^ Element{times_x_[i].high & mask, times_x_[i].low & mask};
    }
    return sum;
  }

  Element times(const Element& other) const {
    return times_bits(other.high, 0, 64) ^ times_bits(other.low, 64, 64);
  }

 private:
  std::array<Element, 128> times_x_{};
};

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
  // Without `prefers_own` or our kernel, libgcrypt hashes, under that cipher and its key. For a
  // cipher that it lacks, whose number is 0, a Multiplier does.
  Share(int gcrypt_algorithm, ByteView cipher_key, bool prefers_own, const HashKey& key,
        ByteView iv);

  // Only the last call may end in part of a block.
  void add(ByteView bytes);
  // For a loop that adds so many bytes itself. Nothing unless our kernel hashes.
  std::optional<Ghash> lend(std::uint64_t size);
  Element finish();

 private:
  const HashKey& key_;
  bool uses_kernel_;
  std::optional<GcryptHandle> library_;
  Secret value_{16};
  std::uint64_t size_ = 0;
};

}  // namespace counterchain::gcm
