#include "common/mode/mode.hpp"

namespace counterchain {
namespace {

bool run(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  for (const Span& span : spans) {
    if (direction == Direction::encrypt) {
      keyed.blocks.encrypt_blocks(span.in, span.out);
    } else {
      keyed.blocks.decrypt_blocks(span.in, span.out);
    }
  }
  return true;
}

}  // namespace

Mode ecb_mode() {
  return {.name = "ecb",
          .weakness = "equal blocks under one key encrypt alike, so patterns show through",
          .padded = true,
          .block_keys = BlockKeyUse::unless_one_block,
          .encryption = Cut::anywhere,
          .decryption = Cut::anywhere,
          .sizes = [](const Cipher&) { return Sizes{}; },
          .run = run,
          .skip = [](MutableBytes, std::uint64_t, ByteView) {}};
}

}  // namespace counterchain
