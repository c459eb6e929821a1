#include "common/crypto/mode/mode.hpp"

// The five modes of SP 800-38A.
namespace counterchain {
namespace {

bool run_blocks(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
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
          .run = run_blocks,
          .skip = [](MutableBytes, std::uint64_t, ByteView) {}};
}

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

Mode cfb_mode() {
  return {.name = "cfb",
          .weakness = {},
          .decryption = Cut::anywhere,
          .run = run_each<&BlockCipher::cfb_encrypt, &BlockCipher::cfb_decrypt>,
          .skip = skip_to_last_block};
}

Mode ofb_mode() {
  return {
      .name = "ofb", .weakness = {}, .run = run_each<&BlockCipher::ofb_xor, &BlockCipher::ofb_xor>};
}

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
