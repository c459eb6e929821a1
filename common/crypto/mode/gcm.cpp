#include <algorithm>

#include "common/base/error.hpp"
#include "common/crypto/ghash/ghash.hpp"
#include "common/crypto/mode/gcm_one_pass.hpp"
#include "common/crypto/mode/mode.hpp"

// SP 800-38D: a counter mode, and a hash of the ciphertext of which each piece takes its share.
namespace counterchain {
namespace {

using gcm::Element;
using gcm::HashKey;

constexpr std::size_t block = 16;
constexpr std::size_t iv_size = 12;
// So the counter's 32 bits never wrap.
constexpr std::uint64_t most_bytes = ((std::uint64_t{1} << 32) - 2) * block;

// The state is the share, the bytes of the body so far, those of associated data, and the IV.
constexpr std::size_t position_at = block;
constexpr std::size_t data_size_at = position_at + 8;
constexpr std::size_t state_size = data_size_at + 8 + iv_size;

std::uint64_t position_in(ByteView state) { return load_le64(&state[position_at]); }
std::uint64_t blocks_in(std::uint64_t size) { return divide_rounding_up(size, block); }

void check_size(std::uint64_t size) {
  if (size > most_bytes) {
    throw Error(Failure::usage, "a gcm message has at most 64 GiB less 32 bytes",
                {"use {}, or seal the file: leave out {}", Setting{"mode", "ocb"}, Setting{"raw"}});
  }
}

void advance(MutableBytes state, std::uint64_t size) {
  check_size(position_in(state) + size);
  store_le64(position_in(state) + size, &state[position_at]);
}

// Adds the `size` bytes that `feed` gives to a Share.
void extend_share(const Keyed& keyed, MutableBytes state, std::uint64_t size, const auto& feed) {
  const HashKey key(keyed.blocks, state.last(iv_size));
  gcm::Share added(keyed.cipher.gcrypt_algorithm, keyed.key,
                   keyed.kernel != nullptr && keyed.kernel->own_ghash, key, state.last(iv_size));
  feed(added);
  // Most pieces start with none.
  const Element before = Element::load(state.data());
  (key.times_power(before, before.is_zero() ? 0 : blocks_in(size)) ^ added.finish())
      .store(state.data());
}

Layout plan(const Keyed& /*keyed*/, ByteView iv, unsigned /*processes*/, std::uint64_t body_size) {
  check_size(body_size == unknown_size ? 0 : body_size);
  Secret state(state_size);
  copy_bytes(iv, state.writable().last(iv_size));
  return {.spans = {{0, body_size, state}}};
}

void associate(const Keyed& keyed, MutableBytes state, ByteView data) {
  extend_share(keyed, state, data.size(), [&](gcm::Share& share) { share.add(data); });
  store_le64(data.size(), &state[data_size_at]);
}

bool run(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  // The second pass finds it in the first-level cache.
  constexpr std::size_t step = 24 * kibibyte;
  for (const Span& span : spans) {
    Bytes counter(block);
    copy_bytes(span.state.last(iv_size), counter);
    add_big_endian(counter, position_in(span.state) / block + 2);
    advance(span.state, span.in.size());
    extend_share(keyed, span.state, span.in.size(), [&](gcm::Share& share) {
      const std::size_t done =
          gcm::run_in_one_pass(keyed, direction, {span.in, span.out, counter}, share);
      for (std::size_t at = done; at < span.in.size(); at += step) {
        const ByteView in = span.in.subspan(at, std::min(step, span.in.size() - at));
        const MutableBytes out = span.out.subspan(at, in.size());
        if (direction == Direction::decrypt) {
          share.add(in);
        }
        keyed.blocks.ctr_xor({in, out, counter});
        if (direction == Direction::encrypt) {
          share.add(out);
        }
      }
    });
  }
  return true;
}

void skip(MutableBytes state, std::uint64_t size, ByteView /*last_block*/) {
  advance(state, size);
  Element().store(state.data());
}

void gather(const Keyed& keyed, MutableBytes total, ByteView ended) {
  const std::uint64_t end = std::max(position_in(total), position_in(ended));
  const HashKey key(keyed.blocks, total.last(iv_size));
  const auto share_at_end = [&](ByteView state) {
    return key.times_power(Element::load(state.data()),
                           blocks_in(end) - blocks_in(position_in(state)));
  };
  (share_at_end(total) ^ share_at_end(ended)).store(total.data());
  store_le64(end, &total[position_at]);
}

Bytes join(const Keyed& keyed, const Layout& layout) {
  const ByteView state = layout.spans[0].state.view();
  Bytes tag(block);
  (Element::load(state.data()) ^ HashKey(keyed.blocks, state.last(iv_size))
                                     .ending(load_le64(&state[data_size_at]), position_in(state)))
      .store(tag.data());
  return tag;
}

}  // namespace

Mode gcm_mode() {
  return {.name = "gcm",
          .weakness = {},
          .suits = has_wide_block,
          .sizes = sizes_with_tag<iv_size, iv_size, state_size>,
          .run = run,
          .skip = skip,
          .plan_encryption = plan,
          .join = join,
          .has_tag = true,
          .gather = gather,
          .associate = associate};
}

}  // namespace counterchain
