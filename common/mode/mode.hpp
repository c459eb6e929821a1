#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "common/base/secret.hpp"
#include "common/cipher/cipher.hpp"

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

// How the work on a body may be shared out.
enum class Cut {
  anywhere,    // one span, whose state at any block is known without running it
  in_order,    // one span, whose pieces each need the state that the last one left
  by_process,  // several such spans, which depend on the body's size
  never,       // one span, in one piece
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
};

// Fills `out` from an offset in the message.
using ReadAt = std::function<void(std::uint64_t offset, MutableBytes out)>;

// The sizes of a mode whose IV is one block, which is also its state.
Sizes one_block_state(const Cipher& cipher);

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

  // For Cut::anywhere: moves a state past `size` bytes of input that end in `last_block`.
  void (*skip)(MutableBytes state, std::uint64_t size, ByteView last_block) = nullptr;

  // Where these are null, the body is one span whose state is the IV, filled up with zeros.
  Layout (*plan_encryption)(const Keyed&, ByteView iv, unsigned processes,
                            std::uint64_t body_size) = nullptr;
  Layout (*plan_decryption)(const Keyed&, ByteView iv, std::uint64_t body_size,
                            const ReadAt&) = nullptr;

  // Makes the trailer from a layout whose states are those that its spans ended in.
  Bytes (*join)(const Keyed&, const Layout&) = nullptr;
};

const std::vector<Mode>& modes();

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
