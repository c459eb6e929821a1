#include "common/crypto/mode/padding.hpp"

#include <fmt/core.h>

#include <array>

#include "common/base/error.hpp"
#include "common/base/names.hpp"

namespace counterchain {

Padding padding_named(std::string_view name) {
  struct Row {
    std::string_view name;
    Padding padding;
  };
  static constexpr std::array table{Row{"pkcs7", Padding::pkcs7}, Row{"none", Padding::none},
                                    Row{"zero", Padding::zero}};
  return find_named(table, name, "padding").padding;
}

Bytes padding_for(Padding padding, std::uint64_t plaintext_size, std::size_t block_size) {
  const std::size_t gap = block_size - plaintext_size % block_size;
  if (padding == Padding::pkcs7) {
    return Bytes(gap, static_cast<std::uint8_t>(gap));
  }
  if (padding == Padding::none && gap != block_size) {
    throw Error(Failure::usage,
                fmt::format("{} bytes are not a whole number of {}-byte blocks", plaintext_size,
                            block_size),
                {"use {} or {}", Setting{"padding", "pkcs7"}, Setting{"padding", "zero"}});
  }
  return Bytes(gap % block_size);
}

std::size_t padding_in(Padding padding, ByteView body_end, std::size_t block_size) {
  if (padding != Padding::pkcs7) {
    return 0;
  }
  if (body_end.size() >= block_size) {
    const std::size_t count = body_end.back();
    std::size_t wrong = count == 0 || count > block_size ? 1 : 0;
    for (std::size_t i = 1; i <= block_size; ++i) {
      wrong |= (body_end[body_end.size() - i] ^ count) * static_cast<std::size_t>(i <= count);
    }
    if (wrong == 0) {
      return count;
    }
  }
  throw Error(Failure::damaged, "the message does not end in PKCS#7 padding",
              {"the message is damaged, or the key, scheme or {} is wrong", Setting{"padding"}});
}

}  // namespace counterchain
