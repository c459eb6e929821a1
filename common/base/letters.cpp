#include "common/base/letters.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <bit>

#include "common/base/bytes.hpp"

namespace counterchain {
namespace {

// Of the printable UTF-8 letter at the front, or 0 if there is none.
std::size_t letter_size(std::string_view text) {
  const std::string_view letter =
      text.substr(0, std::max(1, std::countl_one(static_cast<unsigned char>(text[0]))));
  const char32_t code = utf8::is_valid(letter) ? code_of(letter) : 0;
  const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
  return is_control || code == 0xfffe || code == 0xffff ? 0 : letter.size();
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
  return fmt::to_string(fmt::join(letters_of(text), ""));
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

char32_t code_of(std::string_view letter) { return utf8::peek_next(letter.begin(), letter.end()); }

}  // namespace counterchain
