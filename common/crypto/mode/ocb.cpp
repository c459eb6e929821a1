#include <algorithm>
#include <array>
#include <bit>

#include "common/crypto/mode/mode.hpp"

// RFC 7253, with a tag of one block. Block i, from 1, is masked by the first offset plus the L_j
// for each bit j of i's Gray code, so a piece can start anywhere. Its share is its checksum.
namespace counterchain {
namespace {

constexpr std::size_t block = 16;
using Block = std::array<std::uint8_t, block>;

// The state is the first offset, the checksum, the associated data's hash, and the bytes so far.
constexpr std::size_t position_at = 3 * block;
constexpr std::size_t state_size = position_at + 8;

auto checksum_in(auto state) { return state.subspan(block, block); }
auto data_hash_in(auto state) { return state.subspan(2 * block, block); }
std::uint64_t position_in(ByteView state) { return load_le64(&state[position_at]); }

void add(ByteView bytes, MutableBytes to) { xor_bytes(bytes, to, to); }

void add_padded(ByteView partial_block, MutableBytes to) {
  add(partial_block, to);
  to[partial_block.size()] ^= 0x80;
}

// Runs blocks under their offsets. Those of a group differ from the offset before it in the same
// way in every group, but for the last.
class Offsets {
 public:
  explicit Offsets(BlockCipher& cipher) : cipher_(cipher) {
    cipher.encrypt_blocks(doublings_[0], doublings_[0]);
    for (std::size_t i = 1; i < doublings_.size(); ++i) {
      const std::uint64_t high = load_be64(doublings_[i - 1].data());
      const std::uint64_t low = load_be64(&doublings_[i - 1][8]);
      store_be64(high << 1 | low >> 63, doublings_[i].data());
      store_be64(low << 1 ^ (-(high >> 63) & 0x87), &doublings_[i][8]);
    }
  }
  Offsets(const Offsets&) = delete;
  Offsets& operator=(const Offsets&) = delete;
  ~Offsets() { wipe(doublings_.data(), sizeof doublings_); }

  ByteView l_star() const { return doublings_[0]; }
  ByteView l_dollar() const { return doublings_[1]; }

  // Turns the first offset into that of the last block of so many bytes, which may be partial.
  void advance(MutableBytes offset, std::uint64_t size) const {
    const std::uint64_t blocks = size / block;
    for (std::uint64_t gray = blocks ^ blocks >> 1; gray != 0; gray &= gray - 1) {
      add(l(gray), offset);
    }
    if (size % block != 0) {
      add(l_star(), offset);
    }
  }

  // Takes whole blocks that follow `done` others, and a state of the first offset and a checksum.
  void run(Direction direction, const Span& span, std::uint64_t done) {
    Secret state(span.state);
    const MutableBytes offset = state.writable().first(block);
    advance(offset, done / group * group * block);
    Secret masks(std::min(group, done % group + span.in.size() / block) * block);
    const auto mask = [&](std::size_t i) { return masks.writable().subspan(i * block, block); };
    for (std::size_t i = 0; i < masks.size() / block; ++i) {
      xor_bytes(l(i + 1), mask(i == 0 ? 0 : i - 1), mask(i));
    }

    for (std::size_t at = 0; at < span.in.size();) {
      const std::size_t first = done % group;
      const std::size_t size = std::min((group - first) * block, span.in.size() - at);
      done += size / block;
      if (done % group == 0) {
        xor_bytes(mask(group - 2), l(done), mask(group - 1));
      }
      cipher_.run_masked(direction,
                         {span.in.subspan(at, size), span.out.subspan(at, size), state.writable()},
                         masks.view().subspan(first * block, size));
      add(mask((done - 1) % group), offset);
      at += size;
    }
    copy_bytes(checksum_in(state.view()), checksum_in(span.state));
  }

 private:
  static constexpr std::uint64_t group = 256;

  // The L_j of the number's lowest bit.
  ByteView l(std::uint64_t number) const { return doublings_[2 + std::countr_zero(number)]; }

  BlockCipher& cipher_;
  // L_*, L_$, and an L_j for each bit of a block's number.
  std::array<Block, 2 + 64> doublings_{};
};

Layout plan(const Keyed& keyed, ByteView iv, unsigned /*processes*/, std::uint64_t body_size) {
  Secret stretched(block + 8);
  const MutableBytes stretch = stretched.writable();
  const MutableBytes top = stretch.first(block);
  top[block - 1 - iv.size()] = 1;
  copy_bytes(iv, top.last(iv.size()));
  const unsigned shift = top.back() % 64;
  top.back() &= 0xc0;
  keyed.blocks.encrypt_blocks(top, top);
  xor_bytes(top.first(8), top.subspan(1), stretch.last(8));

  Secret state(state_size);
  for (std::size_t i = 0; i < block; ++i) {
    const ByteView pair = stretch.subspan(i + shift / 8, 2);
    state.writable()[i] = static_cast<std::uint8_t>((pair[0] << 8 | pair[1]) >> (8 - shift % 8));
  }
  return {.spans = {{0, body_size, state}}};
}

void associate(const Keyed& keyed, MutableBytes state, ByteView data) {
  const Offsets offsets(keyed.blocks);
  Secret masked(block);
  for (std::size_t at = 0; at < data.size(); at += block) {
    const ByteView part = data.subspan(at, std::min(block, data.size() - at));
    std::ranges::fill(masked.writable(), 0);
    offsets.advance(masked.writable(), at + part.size());
    (part.size() == block ? add : add_padded)(part, masked.writable());
    keyed.blocks.encrypt_blocks(masked.view(), masked.writable());
    add(masked.view(), data_hash_in(state));
  }
}

bool run(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  Offsets offsets(keyed.blocks);
  for (const Span& span : spans) {
    const std::uint64_t start = position_in(span.state);
    const std::size_t whole = span.in.size() / block * block;
    offsets.run(direction,
                {span.in.first(whole), span.out.first(whole), span.state.first(2 * block)},
                start / block);
    store_le64(start + span.in.size(), &span.state[position_at]);
    if (whole == span.in.size()) {
      continue;
    }
    Secret pad(span.state.first(block));
    offsets.advance(pad.writable(), position_in(span.state));
    keyed.blocks.encrypt_blocks(pad.view(), pad.writable());
    const Secret in(span.in.subspan(whole));
    const MutableBytes out = span.out.subspan(whole);
    xor_bytes(in.view(), pad.view(), out);
    add_padded(direction == Direction::encrypt ? in.view() : out, checksum_in(span.state));
  }
  return true;
}

void skip(MutableBytes state, std::uint64_t size, ByteView /*last_block*/) {
  store_le64(position_in(state) + size, &state[position_at]);
  std::ranges::fill(checksum_in(state), 0);
}

void gather(const Keyed& /*keyed*/, MutableBytes total, ByteView ended) {
  store_le64(std::max(position_in(total), position_in(ended)), &total[position_at]);
  add(checksum_in(ended), checksum_in(total));
}

Bytes join(const Keyed& keyed, const Layout& layout) {
  const ByteView state = layout.spans[0].state.view();
  const Offsets offsets(keyed.blocks);
  Bytes tag = copy_of(state.first(block));
  offsets.advance(tag, position_in(state));
  add(checksum_in(state), tag);
  add(offsets.l_dollar(), tag);
  keyed.blocks.encrypt_blocks(tag, tag);
  add(data_hash_in(state), tag);
  return tag;
}

}  // namespace

Mode ocb_mode() {
  return {.name = "ocb",
          .weakness = {},
          .suits = has_wide_block,
          .sizes = sizes_with_tag<1, 15, state_size>,
          .run = run,
          .skip = skip,
          .plan_encryption = plan,
          .join = join,
          .has_tag = true,
          .gather = gather,
          .associate = associate};
}

}  // namespace counterchain
