#include "coordinator/analysis/written_data.hpp"

#include <algorithm>
#include <string>

#include "common/base/text.hpp"

namespace counterchain {
namespace {

struct Alphabet {
  Notation notation;
  std::string_view digits;
  // What else may stand among them.
  std::string_view fillers;
  // Fewer could be chance.
  std::ptrdiff_t least_digits;
};

constexpr Alphabet alphabets[] = {
    {Notation::bits, "01", " \t\v\f,;", 8},
    {Notation::hex, "0123456789abcdefABCDEF", " \t,;:.-xX\\", 16},
    {Notation::base64, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_", "=",
     16}};

// A line of `xxd` or `hexdump -C` starts with an offset, and ends with its bytes as characters.
std::string_view without_character_column(std::string_view line) {
  constexpr std::size_t offset_digits = 8;
  constexpr std::size_t before_that_column = 48;
  const bool is_of_a_dump = line.find_first_not_of("0123456789abcdef") == offset_digits &&
                            (line[offset_digits] == ':' || line[offset_digits] == ' ');
  return is_of_a_dump ? line.substr(0, before_that_column) : line;
}

// Without a byte-order mark, the zeros of UTF-16, or the lines that frame PEM.
std::string plain_lines(std::string_view head) {
  std::string text(head);
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    std::erase(text.erase(0, 2), '\0');
  }
  std::ranges::replace(text, '\r', '\n');
  std::string kept;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("-----")) {
      kept.append(trimmed(without_character_column(line))).push_back('\n');
    }
  }
  return kept;
}

bool is_written_in(const Alphabet& alphabet, std::string_view text) {
  const auto is_digit = [&](char letter) {
    return alphabet.digits.find(letter) != std::string_view::npos;
  };
  // A list of words has the letters of base64, but not its long lines.
  const std::string_view counted =
      alphabet.notation == Notation::base64 ? text.substr(0, text.find('\n')) : text;
  return text.find_first_not_of(std::string(alphabet.digits).append(alphabet.fillers) + '\n') ==
             std::string_view::npos &&
         std::ranges::count_if(counted, is_digit) >= alphabet.least_digits;
}

}  // namespace

std::optional<Notation> notation_of(ByteView head) {
  const std::string lines = plain_lines(text_of(head));
  const std::string_view whole = trimmed(lines);
  const std::string_view under_heading =
      trimmed(whole.substr(std::min(whole.find('\n'), whole.size())));
  for (const Alphabet& alphabet : alphabets) {
    // A heading gives chance more places to start from, so more must follow it.
    if (is_written_in(alphabet, whole) ||
        (under_heading.size() >= 64 && is_written_in(alphabet, under_heading))) {
      return alphabet.notation;
    }
  }
  return std::nullopt;
}

}  // namespace counterchain
