#include "common/crypto/block_keys/bkg.hpp"

#include <algorithm>
#include <array>

#include "common/base/cpu.hpp"
#include "common/base/gcrypt.hpp"

namespace counterchain {

void generate_bkg_portably(ByteView key, MutableBytes state, MutableBytes keys) {
  require_gcrypt();
  std::array<std::uint8_t, block_key_size> message{};
  for (std::size_t at = 0; at < keys.size(); at += block_key_size) {
    std::ranges::rotate_copy(state, state.begin() + 1, message.begin());
    xor_bytes(message, key, message);
    gcry_md_hash_buffer(GCRY_MD_SHA256, state.data(), message.data(), message.size());
    copy_bytes(state, keys.subspan(at));
  }
  wipe(message.data(), message.size());
}

Generator bkg() {
  auto* generate = generate_bkg_portably;
#ifdef __x86_64__
  if (cpu_features().sha && cpu_features().ssse3) {
    generate = generate_bkg_with_sha_ni;
  }
#endif
  return {.name = "bkg",
          .weakness = "its chain of keys is unvetted, and no stronger than the key that starts it",
          .state_size = block_key_size,
          .start = [](ByteView key) { return Secret(key); },
          .generate = generate};
}

}  // namespace counterchain
