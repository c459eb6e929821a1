#pragma once

#include <cstddef>
#include <cstdint>

// What the files compiled for one instruction set offer to the rest. They deal in plain pointers
// and call no inline function of any other header: the linker keeps one copy of such a function,
// and theirs would stop an older CPU.
namespace counterchain::aes {

inline constexpr std::size_t block_size = 16;
inline constexpr std::size_t max_rounds = 14;
inline constexpr std::size_t max_lanes = 16;

enum class Way { encrypt, decrypt };

struct RoundKeys {
  alignas(block_size) std::uint8_t key[max_rounds + 1][block_size];
  std::size_t rounds;
};

// A position in a run of whole blocks. `state` is one block, which a routine leaves ready for the
// blocks that follow.
struct Cursor {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::uint8_t* state;
};

using Loop = void (*)(const RoundKeys&, Cursor, std::size_t blocks);
// Advances each chain by the same number of blocks, at least one.
using ChainLoop = void (*)(const RoundKeys&, const Cursor* chains, std::size_t count,
                           std::size_t blocks);
// Each block has the next 32 bytes of `keys` as its key.
using KeyPerBlockLoop = void (*)(const std::uint8_t* keys, std::size_t rounds, Cursor,
                                 std::size_t blocks);
// As BlockCipher::run_masked(), whose state has two blocks.
using MaskedLoop = void (*)(const RoundKeys&, Cursor, const std::uint8_t* masks,
                            std::size_t blocks);

// GHASH's key and its value so far, a block each.
struct Ghash {
  const std::uint8_t* key;
  std::uint8_t* value;
};

// Counter Chain's processes, which lie end to end. Each has a sixteenth of the body, rounded up.
struct Chains {
  const RoundKeys* keys;
  Cursor at[max_lanes];
  Ghash hash;
};

// A CBC-MAC, of at most `max_lanes` blocks.
struct Mac {
  const RoundKeys* keys;
  const std::uint8_t* in;
  std::size_t blocks;
  std::uint8_t* state;
};

// Loops that add their ciphertext to a GHASH in the same pass. They also need VPCLMULQDQ, take
// only the standard numbers of rounds, and leave secrets in less than `stack_size` of the stack for
// each body.
struct OnePass {
  static constexpr std::size_t fewest_blocks = 64 * max_lanes;
  static constexpr std::size_t stack_size = 10240;

  // It takes one body, or on 512 bits two. Each has at least `fewest_blocks`, and then one more
  // that is left for the caller to pad.
  void (*cc_encrypt)(const Chains* bodies, std::size_t count, std::size_t blocks);
  // It takes at least `fewest_blocks` less two. The MAC is made on the way, since alone each of its
  // rounds would wait for the one before.
  void (*cbc_decrypt)(const RoundKeys&, Cursor, std::size_t blocks, Ghash, Mac);
  // The way says whether the output or the input is the ciphertext. It takes `fewest_blocks`.
  void (*ctr_xor)(const RoundKeys&, Cursor, std::size_t blocks, Ghash, Way);
};

struct Routines {
  // The most chains that cbc_encrypt takes.
  std::size_t lanes;
  ChainLoop cbc_encrypt;
  Loop ecb_encrypt;
  Loop ecb_decrypt;
  Loop cbc_decrypt;
  Loop cfb_decrypt;
  // The counter's low 64 bits wrap without a carry.
  Loop ctr_xor;
  MaskedLoop masked_encrypt;
  MaskedLoop masked_decrypt;
  KeyPerBlockLoop encrypt_with_block_keys;
  KeyPerBlockLoop decrypt_with_block_keys;
  // Null if it has none.
  const OnePass* one_pass;
};

extern const Routines aes_ni_routines;
extern const Routines vaes_routines;
extern const Routines vaes512_routines;

// Serial work, which wider vectors would not speed up. It needs AES-NI.
void expand_key(const std::uint8_t* key, std::size_t key_size, std::size_t rounds,
                RoundKeys& encryption, RoundKeys& decryption);
void cfb_encrypt(const RoundKeys& keys, Cursor at, std::size_t blocks);
void ofb_xor(const RoundKeys& keys, Cursor at, std::size_t blocks);

}  // namespace counterchain::aes
