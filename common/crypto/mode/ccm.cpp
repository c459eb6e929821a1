#include <fmt/core.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/crypto/mode/mode.hpp"

// SP 800-38C, with a tag of one block. The state is the next counter block, then the CBC-MAC.
namespace counterchain {
namespace {

constexpr std::size_t block = 16;

// Fills the last block up with zeros.
void add_to_mac(BlockCipher& cipher, ByteView bytes, MutableBytes state) {
  Secret discarded(std::min(batch_bytes, bytes.size()));
  const auto add = [&](ByteView in, MutableBytes out) {
    const Span chain{in, out, state.last(block)};
    cipher.cbc_encrypt({&chain, 1});
  };
  while (bytes.size() >= block) {
    const std::size_t size = std::min(batch_bytes, bytes.size() / block * block);
    add(bytes.first(size), discarded.writable().first(size));
    bytes = bytes.subspan(size);
  }
  if (!bytes.empty()) {
    Secret last(block);
    copy_bytes(bytes, last.writable());
    add(last.view(), last.writable());
  }
}

// The bytes that the IV leaves of a block must hold the size.
void check_size(ByteView iv, std::uint64_t body_size) {
  const std::size_t length_bits = 8 * (15 - iv.size());
  if (length_bits < 64 && body_size >> length_bits != 0) {
    throw Error(
        Failure::usage,
        fmt::format("ccm with a {}-byte IV takes fewer than {} bytes, and this message has {}",
                    iv.size(), std::uint64_t{1} << length_bits, body_size),
        "use a shorter IV");
  }
}

Layout plan(const Keyed& keyed, ByteView iv, unsigned /*processes*/, std::uint64_t body_size) {
  check_size(iv, body_size);
  Secret state(2 * block);
  const MutableBytes counter = state.writable().first(block);
  const MutableBytes mac = state.writable().last(block);
  counter[0] = static_cast<std::uint8_t>(14 - iv.size());
  copy_bytes(iv, counter.subspan(1));
  copy_bytes(counter, mac);
  mac[0] |= (block - 2) / 2 << 3;
  add_big_endian(mac, body_size);
  keyed.blocks.encrypt_blocks(mac, mac);
  counter.back() = 1;
  return {.spans = {{0, body_size, state}}};
}

void associate(const Keyed& keyed, MutableBytes state, ByteView data) {
  // The first block has a flag for it.
  const MutableBytes mac = state.last(block);
  keyed.blocks.decrypt_blocks(mac, mac);
  mac[0] |= 0x40;
  keyed.blocks.encrypt_blocks(mac, mac);

  Bytes encoded(2);
  if (data.size() >= 0xff00) {
    encoded = from_hex(data.size() >> 32 == 0 ? "fffe 00000000" : "ffff 0000000000000000");
  }
  add_big_endian(encoded, data.size());
  append(encoded, data);
  add_to_mac(keyed.blocks, encoded, state);
}

bool run(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  for (const Span& span : spans) {
    if (direction == Direction::encrypt) {
      add_to_mac(keyed.blocks, span.in, span.state);
    }
    Bytes counter = copy_of(span.state.first(block));
    keyed.blocks.ctr_xor({span.in, span.out, counter});
    add_big_endian(span.state.first(block), span.in.size() / block);
    if (direction == Direction::decrypt) {
      add_to_mac(keyed.blocks, span.out, span.state);
    }
  }
  return true;
}

Bytes join(const Keyed& keyed, const Layout& layout) {
  const ByteView state = layout.spans[0].state.view();
  Bytes tag = copy_of(state.first(block));
  std::ranges::fill(MutableBytes(tag).last((tag[0] & 7) + 1), 0);
  keyed.blocks.encrypt_blocks(tag, tag);
  xor_bytes(tag, state.last(block), tag);
  return tag;
}

}  // namespace

Mode ccm_mode() {
  return {.name = "ccm",
          .weakness = {},
          .suits = has_wide_block,
          .sizes = sizes_with_tag<7, 13, 2 * block>,
          .run = run,
          .plan_encryption = plan,
          .join = join,
          .has_tag = true,
          .associate = associate};
}

}  // namespace counterchain
