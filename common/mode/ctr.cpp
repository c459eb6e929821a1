#include "common/mode/mode.hpp"

namespace counterchain {

Mode ctr_mode() {
  return {.name = "ctr",
          .weakness = {},
          .block_keys = BlockKeyUse::always,
          .encryption = Cut::anywhere,
          .decryption = Cut::anywhere,
          .run = run_each<&BlockCipher::ctr_xor, &BlockCipher::ctr_xor>,
          .skip = [](MutableBytes counter, std::uint64_t size, ByteView) {
            add_big_endian(counter, size / counter.size());
          }};
}

}  // namespace counterchain
