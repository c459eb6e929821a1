#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/gcrypt.hpp"
#include "common/mode/gathering.hpp"
#include "common/mode/gcm_field.hpp"

// SP 800-38D. The tag of the blocks X1 to Xn is X1·H^(n+1) + ... + Xn·H^2 + lengths·H + mask. A
// piece's share is that sum over its own blocks, and each later block multiplies it by H.
namespace counterchain {
namespace {

using gcm::Element;
using gcm::Multiplier;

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
                "use --mode ocb, or seal the file: leave out --raw");
  }
}

void advance(MutableBytes state, std::uint64_t size) {
  check_size(position_in(state) + size);
  store_le64(position_in(state) + size, &state[position_at]);
}

Bytes counter_block(ByteView state, std::uint64_t number) {
  Bytes counter(block);
  copy_bytes(state.last(iv_size), counter);
  add_big_endian(counter, number);
  return counter;
}

// The hash key H and the tag's mask.
class Hash {
 public:
  Hash(const Keyed& keyed, ByteView state) : keyed_(keyed), iv_(state.last(iv_size)) {
    copy_bytes(counter_block(state, 1), derived_.writable().last(block));
    keyed.blocks.encrypt_blocks(derived_.view(), derived_.writable());
  }

  // What turns a sum over all blocks into the tag, and back.
  Element ending(std::uint64_t data_size, std::uint64_t body_size) const {
    return Multiplier(key()).times({8 * data_size, 8 * body_size}) ^
           Element::load(&derived_.view()[block]);
  }

  Element followed_by(Element share, std::uint64_t blocks) const {
    for (Element power = key(); blocks != 0; blocks >>= 1) {
      const Multiplier by_power(power);
      share = blocks % 2 == 0 ? share : by_power.times(share);
      power = by_power.times(power);
    }
    return share;
  }

  // Adds the `size` bytes that `feed` passes to its argument. libgcrypt offers GHASH only inside a
  // tag, so they are taken as another message's associated data.
  void add(MutableBytes state, std::uint64_t size, const auto& feed) const {
    const GcryptHandle gmac(keyed_.cipher.gcrypt_algorithm, GCRY_CIPHER_MODE_GCM, keyed_.key);
    check_gcrypt(gcry_cipher_setiv(gmac.get(), iv_.data(), iv_.size()));
    feed([&](ByteView bytes) {
      check_gcrypt(gcry_cipher_authenticate(gmac.get(), bytes.data(), bytes.size()));
    });
    Element share = Element::load(state.data());
    // Most pieces start with none.
    if ((share.high | share.low) != 0) {
      share = followed_by(share, blocks_in(size));
    }
    check_gcrypt(gcry_cipher_gettag(gmac.get(), state.data(), block));
    (share ^ Element::load(state.data()) ^ ending(size, 0)).store(state.data());
  }

 private:
  Element key() const { return Element::load(derived_.view().data()); }

  const Keyed& keyed_;
  ByteView iv_;
  Secret derived_{2 * block};
};

Layout plan(const Keyed& /*keyed*/, ByteView iv, unsigned /*processes*/, std::uint64_t body_size) {
  check_size(body_size == unknown_size ? 0 : body_size);
  Secret state(state_size);
  copy_bytes(iv, state.writable().last(iv_size));
  return {.spans = {{0, body_size, state}}};
}

void associate(const Keyed& keyed, MutableBytes state, ByteView data) {
  Hash(keyed, state).add(state, data.size(), [&](const auto& hash) { hash(data); });
  store_le64(data.size(), &state[data_size_at]);
}

bool run(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  // The second pass finds it in the first-level cache.
  constexpr std::size_t step = 24 * kibibyte;
  for (const Span& span : spans) {
    Bytes counter = counter_block(span.state, position_in(span.state) / block + 2);
    advance(span.state, span.in.size());
    Hash(keyed, span.state).add(span.state, span.in.size(), [&](const auto& hash) {
      for (std::size_t at = 0; at < span.in.size(); at += step) {
        const ByteView in = span.in.subspan(at, std::min(step, span.in.size() - at));
        const MutableBytes out = span.out.subspan(at, in.size());
        if (direction == Direction::decrypt) {
          hash(in);
        }
        keyed.blocks.ctr_xor({in, out, counter});
        if (direction == Direction::encrypt) {
          hash(out);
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
  const Hash hash(keyed, total);
  const auto share_at_end = [&](ByteView state) {
    return hash.followed_by(Element::load(state.data()),
                            blocks_in(end) - blocks_in(position_in(state)));
  };
  (share_at_end(total) ^ share_at_end(ended)).store(total.data());
  store_le64(end, &total[position_at]);
}

Bytes join(const Keyed& keyed, const Layout& layout) {
  const ByteView state = layout.spans[0].state.view();
  Bytes tag(block);
  (Element::load(state.data()) ^
   Hash(keyed, state).ending(load_le64(&state[data_size_at]), position_in(state)))
      .store(tag.data());
  return tag;
}

}  // namespace

Gathering gcm_mode() {
  return {{.name = "gcm",
           .weakness = {},
           .encryption = Cut::anywhere,
           .decryption = Cut::anywhere,
           .sizes =
               [](const Cipher&) {
                 return Sizes{.least_iv = iv_size,
                              .most_iv = iv_size,
                              .sealed_iv = iv_size,
                              .state = state_size,
                              .trailer = block};
               },
           .run = run,
           .skip = skip,
           .plan_encryption = plan,
           .plan_decryption = plan_as_encryption<plan>,
           .join = join},
          gather,
          associate};
}

}  // namespace counterchain
