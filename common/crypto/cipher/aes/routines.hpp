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
// Each block has the next 32 bytes of `keys` as its key.
using KeyPerBlockLoop = void (*)(const std::uint8_t* keys, Cursor, std::size_t blocks);
// As BlockCipher::run_masked(), whose state has two blocks.
using MaskedLoop = void (*)(const RoundKeys&, Cursor, const std::uint8_t* masks,
                            std::size_t blocks);

struct Routines {
  // The most chains that cbc_encrypt takes.
  std::size_t lanes;
  // Advances each chain by the same number of blocks, at least one.
  void (*cbc_encrypt)(const RoundKeys&, const Cursor* chains, std::size_t count,
                      std::size_t blocks);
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
};

extern const Routines aes_ni_routines;
extern const Routines vaes_routines;

// Serial work, which wider vectors would not speed up. It needs AES-NI.
void expand_key(const std::uint8_t* key, std::size_t key_size, RoundKeys& encryption,
                RoundKeys& decryption);
void cfb_encrypt(const RoundKeys& keys, Cursor at, std::size_t blocks);
void ofb_xor(const RoundKeys& keys, Cursor at, std::size_t blocks);

}  // namespace counterchain::aes
