#include "common/crypto/ghash/ghash_vpclmul.hpp"

#include <cstring>

#include "common/crypto/ghash/polyval.hpp"

namespace counterchain {

void ghash_vpclmul(Ghash hash, const std::uint8_t* in, std::size_t blocks) {
  using namespace polyval;
  // Fewer do not repay the making of the powers.
  constexpr std::size_t fewest_in_batches = 32;
  const __m128i key = load_key(hash.key);
  __m128i sum = load_reversed(hash.value);
  if (blocks >= fewest_in_batches) {
    Powers powers;
    raise(key, powers);
    sum = add_blocks(powers, in, blocks, sum);
    explicit_bzero(&powers, sizeof powers);
  } else {
    for (std::size_t i = 0; i < blocks; ++i) {
      sum = multiply(sum ^ load_reversed(in + i * block_size), key);
    }
  }
  store_reversed(sum, hash.value);
}

}  // namespace counterchain
