#include <algorithm>
#include <array>

#include "common/crypto/mode/mode.hpp"

namespace counterchain {
namespace {

// The state is the IV, then the next block's index, little-endian.
constexpr std::size_t block = 16;

std::uint64_t triangular(std::uint64_t i) {
  // Halving first keeps the bit that the product would lose.
  return i % 2 == 0 ? (i / 2) * (i + 1) : i * (i / 2 + 1);
}

void run_span(BlockCipher& cipher, const Span& span) {
  std::uint64_t index = load_le64(&span.state[block]);
  std::uint64_t low = load_le64(span.state.data()) + triangular(index);
  const std::uint64_t high = load_le64(&span.state[8]);
  alignas(64) std::array<std::uint8_t, batch_bytes> batch;
  for (std::size_t done = 0; done < span.in.size(); done += batch.size()) {
    const std::size_t size = std::min(batch.size(), span.in.size() - done);
    const MutableBytes stream = MutableBytes(batch).first(divide_rounding_up(size, block) * block);
#pragma GCC unroll 4
    for (std::size_t at = 0; at < stream.size(); at += block) {
      store_le64(low, &stream[at]);
      store_le64(high, &stream[at + 8]);
      low += ++index;
    }
    cipher.encrypt_blocks(stream, stream);
    xor_bytes(span.in.subspan(done, size), stream, span.out.subspan(done));
  }
  store_le64(index, &span.state[block]);
}

bool run(const Keyed& keyed, Direction /*direction*/, std::span<const Span> spans) {
  for (const Span& span : spans) {
    run_span(keyed.blocks, span);
  }
  return true;
}

void skip(MutableBytes state, std::uint64_t size, ByteView /*last_block*/) {
  store_le64(load_le64(&state[block]) + size / block, &state[block]);
}

Sizes sizes(const Cipher& cipher) {
  Sizes sizes = one_block_state(cipher);
  sizes.state += sizeof(std::uint64_t);
  return sizes;
}

}  // namespace

Mode ctr_triangular_mode() {
  return {.name = "ctr-triangular",
          .weakness = {},
          .encryption = Cut::anywhere,
          .decryption = Cut::anywhere,
          .suits = has_wide_block,
          .sizes = sizes,
          .run = run,
          .skip = skip};
}

}  // namespace counterchain
