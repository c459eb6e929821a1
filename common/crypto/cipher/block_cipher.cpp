#include "common/crypto/cipher/block_cipher.hpp"

#include <algorithm>
#include <array>

namespace counterchain {
namespace {

using Batch = std::array<std::uint8_t, batch_bytes>;

template <typename Step>
void in_steps(const Span& span, std::size_t step_size, Step step) {
  for (std::size_t done = 0; done < span.in.size(); done += step_size) {
    const std::size_t size = std::min(step_size, span.in.size() - done);
    step(span.in.subspan(done, size), span.out.subspan(done, size));
  }
}

// Fills `shifted` with the state and all but the last block of `in`, which becomes the state.
void shift_through(MutableBytes state, ByteView in, MutableBytes shifted) {
  const std::size_t last_block = shifted.size() - state.size();
  copy_bytes(state, shifted);
  copy_bytes(in.first(last_block), shifted.subspan(state.size()));
  copy_bytes(in.subspan(last_block), state);
}

void write_counters(MutableBytes counter, MutableBytes out) {
  const std::size_t size = counter.size();
  std::uint64_t low = load_be64(&counter[size - 8]);
  std::uint64_t high = load_be64(counter.data());
  for (std::size_t at = 0; at < out.size(); at += size) {
    // For 8-byte blocks the second store replaces the first.
    store_be64(high, &out[at]);
    store_be64(low, &out[at + size - 8]);
    high += ++low == 0 ? 1 : 0;
  }
  add_big_endian(counter, out.size() / size);
}

MutableBytes blocks_covering(Batch& batch, std::size_t size, std::size_t block_size) {
  return MutableBytes(batch).first(divide_rounding_up(size, block_size) * block_size);
}

}  // namespace

void BlockCipher::cbc_encrypt(std::span<const Span> chains) {
  for (const Span& chain : chains) {
    in_steps(chain, block_size_, [&](ByteView in, MutableBytes out) {
      xor_bytes(in, chain.state, chain.state);
      encrypt_blocks(chain.state, chain.state);
      copy_bytes(chain.state, out);
    });
  }
}

void BlockCipher::cbc_decrypt(const Span& chain) {
  alignas(64) Batch batch;
  in_steps(chain, batch_bytes, [&](ByteView in, MutableBytes out) {
    const MutableBytes previous = MutableBytes(batch).first(in.size());
    shift_through(chain.state, in, previous);
    decrypt_blocks(in, out);
    xor_bytes(out, previous, out);
  });
}

void BlockCipher::ctr_xor(const Span& span) {
  alignas(64) Batch batch;
  in_steps(span, batch_bytes, [&](ByteView in, MutableBytes out) {
    const MutableBytes stream = blocks_covering(batch, in.size(), block_size_);
    write_counters(span.state, stream);
    encrypt_blocks(stream, stream);
    xor_bytes(in, stream, out);
  });
}

void BlockCipher::cfb_encrypt(const Span& span) {
  in_steps(span, block_size_, [&](ByteView in, MutableBytes out) {
    encrypt_blocks(span.state, span.state);
    xor_bytes(in, span.state, out);
    copy_bytes(out, span.state);
  });
}

void BlockCipher::cfb_decrypt(const Span& span) {
  alignas(64) Batch batch;
  in_steps(span, batch_bytes, [&](ByteView in, MutableBytes out) {
    const MutableBytes stream = blocks_covering(batch, in.size(), block_size_);
    shift_through(span.state, in, stream);
    encrypt_blocks(stream, stream);
    xor_bytes(in, stream, out);
  });
}

void BlockCipher::ofb_xor(const Span& span) {
  in_steps(span, block_size_, [&](ByteView in, MutableBytes out) {
    encrypt_blocks(span.state, span.state);
    xor_bytes(in, span.state, out);
  });
}

void BlockCipher::run_masked(Direction direction, const Span& span, ByteView masks) {
  constexpr std::size_t block = 16;
  using Lane = std::uint8_t __attribute__((vector_size(block)));
  const auto lane_at = [](ByteView bytes, std::size_t at) {
    Lane lane;
    std::memcpy(&lane, &bytes[at], block);
    return lane;
  };
  const Lane offset = lane_at(span.state, 0);
  Lane checksum = lane_at(span.state, block);
  const auto mask = [&](ByteView from, bool sums_before, bool sums_after) {
    for (std::size_t at = 0; at < from.size(); at += block) {
      const Lane before = lane_at(from, at);
      const Lane after = before ^ offset ^ lane_at(masks, at);
      checksum ^= (sums_before ? before : Lane{}) ^ (sums_after ? after : Lane{});
      std::memcpy(&span.out[at], &after, block);
    }
  };
  const bool encrypts = direction == Direction::encrypt;
  mask(span.in, encrypts, false);
  (this->*(encrypts ? &BlockCipher::encrypt_blocks : &BlockCipher::decrypt_blocks))(span.out,
                                                                                    span.out);
  mask(span.out, false, !encrypts);
  std::memcpy(&span.state[block], &checksum, block);
}

}  // namespace counterchain
