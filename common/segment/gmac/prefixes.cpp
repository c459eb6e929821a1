#include "common/segment/gmac/prefixes.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "common/base/gcrypt.hpp"
#include "common/base/secret.hpp"
#include "common/segment/gmac/gmac.hpp"

namespace counterchain {
namespace {

constexpr std::size_t block = 16;

// Of GCM's field, in which the first bit is the constant term (SP 800-38D, section 6.3).
struct Element {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static Element load(const std::uint8_t* from) { return {load_be64(from), load_be64(from + 8)}; }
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

}  // namespace

// The GMAC of the blocks X1 to Xn is X1·H^(n+1) + ... + Xn·H^2 + length·H + mask. Each term is
// linear, so one more byte costs only its own share of them.
std::optional<std::size_t> find_tagged_prefix(ByteView k1, ByteView k2, ByteView bytes) {
  const Secret derived = hash_key_and_mask(k1);
  const Element hash_key = Element::load(derived.view().data());
  const Multiplier h(hash_key);
  const Multiplier h_squared(h.times(hash_key));
  const GcryptHandle outer(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, k2);

  Element blocks;
  Element length_and_mask = Element::load(&derived.view()[block]);
  const std::size_t candidates = bytes.size() < block ? 0 : bytes.size() - block + 1;
  constexpr std::size_t batch = 256;
  Secret tags(batch * block);
  for (std::size_t first = 0; first < candidates; first += batch) {
    const std::size_t count = std::min(batch, candidates - first);
    for (std::size_t size = first; size < first + count; ++size) {
      const Element gmac = blocks ^ length_and_mask;
      store_be64(gmac.high, &tags.writable()[(size - first) * block]);
      store_be64(gmac.low, &tags.writable()[(size - first) * block + 8]);
      blocks = (size % block == 0 ? h.times(blocks) : blocks) ^
               h_squared.times_bits(bytes[size], 8 * (size % block), 8);
      // The length counts bits, in the block's first half.
      const std::uint64_t flipped = size ^ (size + 1);
      const auto width = static_cast<std::size_t>(std::bit_width(flipped));
      length_and_mask = length_and_mask ^ h.times_bits(flipped, 61 - width, width);
    }
    outer.encrypt(tags.view(), tags.writable());
    for (std::size_t i = 0; i < count; ++i) {
      const Element difference =
          Element::load(&tags.view()[i * block]) ^ Element::load(&bytes[first + i]);
      if ((difference.high | difference.low) == 0) {
        return first + i;
      }
    }
  }
  return std::nullopt;
}

}  // namespace counterchain
