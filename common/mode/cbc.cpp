#include "common/mode/mode.hpp"

namespace counterchain {

bool run_chains(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  if (direction == Direction::encrypt) {
    keyed.blocks.cbc_encrypt(spans);
  } else {
    for (const Span& span : spans) {
      keyed.blocks.cbc_decrypt(span);
    }
  }
  return true;
}

Mode cbc_mode() {
  return {.name = "cbc",
          .weakness = {},
          .padded = true,
          .decryption = Cut::anywhere,
          .run = run_chains,
          .skip = skip_to_last_block};
}

}  // namespace counterchain
