#pragma once

#include <array>

#include "common/base/bytes.hpp"

namespace counterchain {

// A file is cut at the multiples of a power of two between these, and at its holes.
inline constexpr std::uint32_t least_cell_size = 256 * kibibyte;
inline constexpr std::uint32_t max_cell_size = 4 * mebibyte;

// Equal for equal content under the same keys.
using CellPrint = std::array<std::uint8_t, 16>;
inline constexpr CellPrint no_print{};
inline constexpr std::size_t print_keys_size = 64;

CellPrint print_of(ByteView keys, ByteView content);

// A range of a file, and where it is stored.
struct Cell {
  std::uint64_t offset = 0;
  std::uint32_t length = 0;
  // Less than its length if it is a zstd frame, and zero while it is not stored.
  std::uint32_t stored_length = 0;
  std::uint32_t pack = 0;
  std::uint32_t pack_offset = 0;
  CellPrint print{};

  std::uint64_t end() const { return offset + length; }
  std::uint64_t pack_end() const { return std::uint64_t{pack_offset} + stored_length; }
  bool is_compressed() const { return stored_length < length; }

  bool operator==(const Cell&) const = default;
};

}  // namespace counterchain
