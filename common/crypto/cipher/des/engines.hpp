#pragma once

#include "common/crypto/cipher/des/schedule.hpp"

// A vector kernel has three engines, and takes whichever suits the work:
//   bitsliced   hundreds of independent blocks at once, through Boolean circuits
//   shuffled    16 CBC chains, one to a byte of a vector, through byte shuffles
//   tables      a few blocks or chains, through lookups whose addresses depend on the key
namespace counterchain::des_family {

inline constexpr std::size_t chain_lanes = 16;

// One block of each CBC chain, as its bytes lie in memory. Engines take the chaining values in the
// first row, and encrypt the other rows in place.
using Row = std::array<std::uint64_t, chain_lanes>;

using TableKey = std::array<std::uint32_t, 2>;

// Each key bit as a word of all zeros or all ones.
using SlicedKey = std::array<std::uint32_t, round_key_bits>;

struct ShuffledKey;

// The engines that depend on the instruction set.
struct VectorEngines {
  std::size_t sliced_bytes;
  // Processes `sliced_bytes`. If there is a mask, the result is XORed with it; it may be `out`.
  void (*bitsliced)(KeyOrder<SlicedKey> keys, const std::uint8_t* in, const std::uint8_t* mask,
                    std::uint8_t* out);
  void (*shuffled)(KeyOrder<ShuffledKey> keys, std::span<Row> rows);
};

// The engine that does not.
TableKey table_key(std::uint64_t round_key);

void blocks_by_table(KeyOrder<TableKey> keys, ByteView in, MutableBytes out);

// Part of one pass.
void rounds_by_table(KeyOrder<TableKey> keys, std::size_t rounds, ByteView in, MutableBytes out);

// Encrypts the first `chains` columns.
void rows_by_table(KeyOrder<TableKey> keys, std::span<Row> rows, std::size_t chains);

std::unique_ptr<BlockCipher> make_vector_cipher(const VectorEngines& engines, ByteView key);

// For any of the three ciphers, which the key's length tells apart.
std::vector<Kernel> vector_kernels();

}  // namespace counterchain::des_family
