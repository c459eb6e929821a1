#pragma once

#include <array>

#include "common/crypto/cipher/block_cipher.hpp"

namespace counterchain {

// Lays the next 16-byte blocks of several CBC chains side by side, a chain to a column, so that a
// row loads straight into vectors. Chains that lie a multiple of 4 KiB apart would evict each other
// from the cache if read a block at a time; here each is read and written in long runs.
class ChainTile {
 public:
  static constexpr std::size_t max_columns = 16;

  ChainTile(std::span<const Span> chains, std::size_t columns)
      : waiting_(chains), columns_(columns) {}

  // Gives free columns to waiting chains. Returns how many chains then have one.
  std::size_t admit_chains();
  // What is left of those chains.
  std::span<const Span> chains() const { return std::span(running_).first(running_count_); }

  // Fills row 0 with the chains' states and the rows below with their next blocks. Returns the
  // number of rows. Cells beyond a chain's end hold nothing of use.
  std::size_t gather();
  std::uint8_t* row(std::size_t index) { return &cells_[index * row_size]; }
  // Writes out the rows, now ciphertext, and moves the chains on.
  void scatter();

 private:
  static constexpr std::size_t cell_size = 16;
  static constexpr std::size_t run_size = 32 * cell_size;
  static constexpr std::size_t row_size = max_columns * cell_size;

  std::span<const Span> waiting_;
  std::size_t columns_;
  std::array<Span, max_columns> running_{};
  std::size_t running_count_ = 0;
  alignas(64) std::array<std::uint8_t, (1 + run_size / cell_size) * row_size> cells_{};
};

}  // namespace counterchain
