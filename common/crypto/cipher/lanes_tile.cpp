#include "common/crypto/cipher/lanes_tile.hpp"

#include <algorithm>

namespace counterchain {

std::size_t ChainTile::admit_chains() {
  for (; running_count_ < columns_ && !waiting_.empty(); waiting_ = waiting_.subspan(1)) {
    if (!waiting_.front().in.empty()) {
      running_[running_count_++] = waiting_.front();
    }
  }
  return running_count_;
}

std::size_t ChainTile::gather() {
  std::size_t longest = 0;
  for (std::size_t column = 0; column < running_count_; ++column) {
    const Span chain = running_[column];
    const std::size_t size = std::min(run_size, chain.in.size());
    std::uint8_t* cell = &cells_[column * cell_size];
    std::memcpy(cell, chain.state.data(), cell_size);
#pragma GCC unroll 4
    for (std::size_t at = 0; at < size; at += cell_size) {
      cell += row_size;
      std::memcpy(cell, &chain.in[at], cell_size);
    }
    longest = std::max(longest, size);
  }
  return 1 + longest / cell_size;
}

void ChainTile::scatter() {
  std::size_t unfinished = 0;
  for (std::size_t column = 0; column < running_count_; ++column) {
    const Span chain = running_[column];
    const std::size_t size = std::min(run_size, chain.in.size());
    const std::uint8_t* cell = &cells_[column * cell_size];
#pragma GCC unroll 4
    for (std::size_t at = 0; at < size; at += cell_size) {
      cell += row_size;
      std::memcpy(&chain.out[at], cell, cell_size);
    }
    std::memcpy(chain.state.data(), cell, cell_size);
    if (size < chain.in.size()) {
      running_[unfinished++] = {chain.in.subspan(size), chain.out.subspan(size), chain.state};
    }
  }
  running_count_ = unfinished;
}

}  // namespace counterchain
