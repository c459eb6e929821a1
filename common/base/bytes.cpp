#include "common/base/bytes.hpp"

#include <fmt/core.h>
#include <sodium.h>

#include <cctype>

#include "common/base/error.hpp"

namespace counterchain {

void append(Bytes& to, ByteView more) {
  const std::size_t old_size = to.size();
  to.resize(old_size + more.size());
  copy_bytes(more, MutableBytes(to).subspan(old_size));
}

void xor_bytes(ByteView a, ByteView b, MutableBytes out) {
  using Lane = std::uint8_t __attribute__((vector_size(16)));
  std::size_t i = 0;
#pragma GCC unroll 4
  for (; i + sizeof(Lane) <= a.size(); i += sizeof(Lane)) {
    Lane sum;
    Lane other;
    std::memcpy(&sum, &a[i], sizeof sum);
    std::memcpy(&other, &b[i], sizeof other);
    sum ^= other;
    std::memcpy(&out[i], &sum, sizeof sum);
  }
  for (; i < a.size(); ++i) {
    out[i] = a[i] ^ b[i];
  }
}

void add_big_endian(MutableBytes number, std::uint64_t addend) {
  for (std::size_t i = number.size(); i > 0 && addend != 0; --i) {
    const std::uint64_t sum = number[i - 1] + (addend & 0xff);
    number[i - 1] = static_cast<std::uint8_t>(sum);
    addend = (addend >> 8) + (sum >> 8);
  }
}

std::string to_hex(ByteView bytes) {
  std::string hex(2 * bytes.size() + 1, '\0');
  sodium_bin2hex(hex.data(), hex.size(), bytes.data(), bytes.size());
  hex.pop_back();
  return hex;
}

Bytes from_hex(std::string_view text, std::string_view what) {
  std::string digits;
  digits.reserve(text.size());
  bool word_starts = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto letter = static_cast<unsigned char>(text[i]);
    const bool separator = std::isspace(letter) != 0 || letter == ':';
    if (word_starts && (text.substr(i, 2) == "0x" || text.substr(i, 2) == "0X")) {
      ++i;
    } else if (std::isxdigit(letter) != 0) {
      digits += text[i];
    } else if (!separator) {
      throw Error(Failure::usage,
                  fmt::format("character {} of {} is not a hex digit", i + 1, what));
    }
    word_starts = separator;
  }
  if (digits.size() % 2 != 0) {
    throw Error(Failure::usage,
                fmt::format("{} has an odd number of hex digits ({})", what, digits.size()));
  }
  Bytes bytes(digits.size() / 2);
  if (!bytes.empty()) {
    sodium_hex2bin(bytes.data(), bytes.size(), digits.data(), digits.size(), nullptr, nullptr,
                   nullptr);
  }
  sodium_memzero(digits.data(), digits.size());
  return bytes;
}

}  // namespace counterchain
