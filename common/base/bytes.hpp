#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace counterchain {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;

inline constexpr std::size_t kibibyte = 1024;
inline constexpr std::size_t mebibyte = 1024 * kibibyte;

inline ByteView bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes copy_of(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

void append(Bytes& to, ByteView more);

// Copies to the front of `to`, which may overlap `from`.
inline void copy_bytes(ByteView from, MutableBytes to) {
  if (!from.empty() && from.data() != to.data()) {
    std::memmove(to.data(), from.data(), from.size());
  }
}

// out = a ^ b over a.size() bytes. `out` may be `a` or `b`.
void xor_bytes(ByteView a, ByteView b, MutableBytes out);

constexpr std::uint64_t divide_rounding_up(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor == 0 ? 0 : 1);
}

static_assert(std::endian::native == std::endian::little, "big-endian hosts are not supported");

inline std::uint64_t load_le64(const std::uint8_t* from) {
  std::uint64_t value = 0;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline void store_le64(std::uint64_t value, std::uint8_t* to) {
  std::memcpy(to, &value, sizeof value);
}

inline std::uint64_t load_be64(const std::uint8_t* from) {
  return __builtin_bswap64(load_le64(from));
}

inline void store_be64(std::uint64_t value, std::uint8_t* to) {
  store_le64(__builtin_bswap64(value), to);
}

// Adds to a big-endian number of any width, which wraps.
void add_big_endian(MutableBytes number, std::uint64_t addend);

std::string to_hex(ByteView bytes);

// Takes either case, white space, colons and 0x prefixes. An error calls the text `what` and
// never quotes it, since it may be a key.
Bytes from_hex(std::string_view text, std::string_view what = "the hex text");

}  // namespace counterchain
