#pragma once

#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include "common/base/secret.hpp"
#include "common/crypto/cipher/cipher.hpp"

namespace counterchain {

// A raw message is a head, a body and a trailer. The body is the padded plaintext, encrypted, and
// only modes with a MAC or a tag have either of the others.

// A stretch of the body, with the state from which it starts. Only its mode reads that state.
struct SpanPlan {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Secret state;
};

struct Layout {
  Bytes head;
  std::vector<SpanPlan> spans;
};

// The size of a body that is planned before its stream has ended, which a mode with `skip` allows.
inline constexpr std::uint64_t unknown_size = std::numeric_limits<std::uint64_t>::max();

// How the work on a body may be shared out.
enum class Cut {
  anywhere,    // one span, whose state at any block is known without running it
  in_order,    // one span, whose pieces each need the state that the last one left
  by_process,  // several such spans, which depend on the body's size
};

enum class BlockKeyUse { never, always, unless_one_block };

// What a mode needs from a cipher, and adds to a message, in bytes.
struct Sizes {
  std::size_t least_iv = 0;
  std::size_t most_iv = 0;
  std::size_t sealed_iv = 0;
  std::size_t state = 0;
  std::size_t head = 0;
  std::size_t trailer = 0;
};

struct Keyed {
  const Cipher& cipher;
  BlockCipher& blocks;
  ByteView key;
  // That which has made `blocks`, if one has.
  const Kernel* kernel = nullptr;
};

// Fills `out` from an offset in the message.
using ReadAt = std::function<void(std::uint64_t offset, MutableBytes out)>;

// The sizes of a mode whose IV is one block, which is also its state.
Sizes one_block_state(const Cipher& cipher);

// The sizes of a mode whose message is the ciphertext and a tag of 16 bytes.
template <std::size_t LeastIv, std::size_t MostIv, std::size_t State>
Sizes sizes_with_tag(const Cipher& /*cipher*/) {
  return {.least_iv = LeastIv, .most_iv = MostIv, .sealed_iv = 12, .state = State, .trailer = 16};
}

// The `suits` of a mode that needs blocks of 16 bytes.
bool has_wide_block(const Cipher& cipher);

// The `skip` of a mode whose state is the ciphertext block before.
void skip_to_last_block(MutableBytes state, std::uint64_t size, ByteView last_block);

struct Mode {
  std::string_view name;
  // Why real data should not depend on it. Empty for a sound mode.
  std::string_view weakness = "nobody has vetted it yet";
  // What a reader of raw messages must be told about the mode's own check, if anything.
  std::string_view caveat{};
  bool padded = false;
  BlockKeyUse block_keys = BlockKeyUse::never;
  Cut encryption = Cut::in_order;
  Cut decryption = Cut::in_order;

  // Null if any cipher will do.
  bool (*suits)(const Cipher&) = nullptr;
  Sizes (*sizes)(const Cipher&) = one_block_state;

  // Returns false if a mode that checks the spans as it decrypts finds them forged.
  bool (*run)(const Keyed&, Direction, std::span<const Span>) = nullptr;

  // For Cut::anywhere or `gather`: moves a state past `size` bytes of input that end in
  // `last_block`.
  void (*skip)(MutableBytes state, std::uint64_t size, ByteView last_block) = nullptr;

  // Without the first, the body is one span whose state is the IV, filled up with zeros. Without
  // the second, decryption is planned as encryption is.
  Layout (*plan_encryption)(const Keyed&, ByteView iv, unsigned processes,
                            std::uint64_t body_size) = nullptr;
  Layout (*plan_decryption)(const Keyed&, ByteView iv, std::uint64_t body_size,
                            const ReadAt&) = nullptr;

  // Makes the trailer from a layout whose states are those that its spans ended in.
  Bytes (*join)(const Keyed&, const Layout&) = nullptr;

  // The trailer is one tag over the whole message, which `join` makes in both directions, so no
  // piece knows if it is authentic. The states must be the same on every kernel, even after a
  // partial block. Of each span, `join` may use only the state and the end.
  bool has_tag = false;
  // For a tag whose pieces can start anywhere: adds the share in the state that a piece ended in to
  // that of any other pieces. `skip` must leave a state with no share. The mode stays
  // Cut::in_order, since only a caller who gathers may skip.
  void (*gather)(const Keyed&, MutableBytes total, ByteView ended) = nullptr;
  // Adds associated data, never empty, to the first span's planned state. Null if it takes none.
  void (*associate)(const Keyed&, MutableBytes state, ByteView data) = nullptr;

  // Its message is Counter Chain's to the byte, so a Kernel::one_pass may stand in for it.
  bool one_pass = false;
};

const std::vector<Mode>& modes();
// As add_cipher().
void add_mode(const Mode& mode);

// A `run` that hands each span to one of the cipher's own loops.
template <auto Encrypt, auto Decrypt>
bool run_each(const Keyed& keyed, Direction direction, std::span<const Span> spans) {
  for (const Span& span : spans) {
    (keyed.blocks.*(direction == Direction::encrypt ? Encrypt : Decrypt))(span);
  }
  return true;
}

// The `run` of `cbc`, which `cc` shares.
bool run_chains(const Keyed& keyed, Direction direction, std::span<const Span> spans);

}  // namespace counterchain
