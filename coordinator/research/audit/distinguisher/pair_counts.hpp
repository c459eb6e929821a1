#pragma once

#include <vector>

#include "common/crypto/cipher/block_cipher.hpp"
#include "coordinator/research/audit/distinguisher/witness.hpp"

namespace counterchain::audit {

// For each mask, counts the pairs of blocks whose ciphertexts differ in an odd number of its bits.
// The masks lie one or two bits away from a centre, and include that.
class PairCounts {
 public:
  static constexpr std::size_t most_at_once = 4096;
  enum class Masks { of_one_bit, of_two_bits_too };

  PairCounts() = default;
  PairCounts(std::size_t block_size, Masks masks, const BlockBits& centre = {});

  // The two ciphertexts of each pair, for a multiple of 512 pairs up to most_at_once.
  void add(ByteView first, ByteView second);
  void add(const PairCounts& other);

  // Masks are numbered, the nearest first.
  std::size_t masks() const { return odd_.size(); }
  BlockBits mask(std::size_t number) const;
  std::uint64_t pairs() const { return pairs_; }
  // Zero for the empty mask.
  double correlation(std::size_t number) const;

 private:
  std::size_t bits_ = 0;
  BlockBits centre_;
  std::uint64_t pairs_ = 0;
  std::vector<std::uint64_t> odd_;
};

}  // namespace counterchain::audit
