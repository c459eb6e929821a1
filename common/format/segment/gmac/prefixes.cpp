#include <algorithm>
#include <bit>

#include "common/crypto/cipher/gcrypt_cipher.hpp"
#include "common/crypto/ghash/ghash.hpp"
#include "common/format/segment/gmac/gmac.hpp"

namespace counterchain {

// The GMAC of the blocks X1 to Xn is X1·H^(n+1) + ... + Xn·H^2 + length·H + mask. Each term is
// linear, so one more byte costs only its own share of them.
std::optional<std::size_t> find_tagged_prefix(ByteView k1, ByteView k2, ByteView bytes) {
  using gcm::Element;
  using gcm::Multiplier;
  constexpr std::size_t block = sizeof(Tag);
  const gcm::HashKey key(*make_gcrypt_scalar(GCRY_CIPHER_AES256, k1), {});
  const Element hash_key = Element::load(key.bytes().data());
  const Multiplier h(hash_key);
  const Multiplier h_squared(h.times(hash_key));
  const GcryptHandle outer(GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_ECB, k2);

  Element blocks;
  Element length_and_mask = key.ending(0, 0);
  const std::size_t candidates = bytes.size() < block ? 0 : bytes.size() - block + 1;
  constexpr std::size_t batch = 256;
  Secret tags(batch * block);
  for (std::size_t first = 0; first < candidates; first += batch) {
    const std::size_t count = std::min(batch, candidates - first);
    for (std::size_t size = first; size < first + count; ++size) {
      (blocks ^ length_and_mask).store(&tags.writable()[(size - first) * block]);
      blocks = (size % block == 0 ? h.times(blocks) : blocks) ^
               h_squared.times_bits(bytes[size], 8 * (size % block), 8);
      // The length counts bits, in the block's first half.
      const std::uint64_t flipped = size ^ (size + 1);
      const auto width = static_cast<std::size_t>(std::bit_width(flipped));
      length_and_mask = length_and_mask ^ h.times_bits(flipped, 61 - width, width);
    }
    outer.encrypt(tags.view(), tags.writable());
    for (std::size_t i = 0; i < count; ++i) {
      if ((Element::load(&tags.view()[i * block]) ^ Element::load(&bytes[first + i])).is_zero()) {
        return first + i;
      }
    }
  }
  return std::nullopt;
}

}  // namespace counterchain
