#include "common/base/letters.hpp"

#include <algorithm>
#include <bit>

#include "common/base/text.hpp"

#include "common/base/bytes.hpp"

namespace counterchain {
namespace {

// Of the printable UTF-8 letter at the front, or 0 if there is none.
std::size_t letter_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = std::countl_one(lead);
  if (size == 0) {
    return lead >= ' ' && lead != 0x7f ? 1 : 0;
  }
  if (size > std::min<std::size_t>(4, text.size()) || !is_utf8(bytes_of(text.substr(0, size)))) {
    return 0;
  }
  const char32_t code = code_of(text.substr(0, size));
  return code >= 0xa0 && code <= 0x10ffff && code != 0xfffe && code != 0xffff ? size : 0;
}

std::string with_escapes(std::string_view text, std::string_view backslash) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '\\';
  };
  std::string escaped(text.begin(), std::ranges::find_if_not(text, is_plain));
  text.remove_prefix(escaped.size());
  while (!text.empty()) {
    const std::size_t size = letter_size(text);
    if (size == 0) {
      escaped += "\\x" + to_hex(bytes_of(text.substr(0, 1)));
    } else {
      escaped += text[0] == '\\' ? backslash : text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return escaped;
}

}  // namespace

std::string plain_text(std::string_view text) {
  std::string plain;
  for (const std::string_view letter : letters_of(text)) {
    plain += letter;
  }
  return plain;
}

std::string visible_text(std::string_view text) { return with_escapes(text, "\\"); }

std::string escaped_text(std::string_view text) { return with_escapes(text, "\\\\"); }

std::vector<std::string_view> letters_of(std::string_view text) {
  std::vector<std::string_view> letters;
  while (!text.empty()) {
    const std::size_t size = letter_size(text);
    letters.push_back(size == 0 ? "?" : text.substr(0, size));
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return letters;
}

char32_t code_of(std::string_view letter) {
  char32_t code = letter[0] & (letter.size() == 1 ? 0x7f : 0x7f >> letter.size());
  for (const char byte : letter.substr(1)) {
    code = code << 6 | (byte & 0x3f);
  }
  return code;
}

}  // namespace counterchain
