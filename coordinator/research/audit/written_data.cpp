#include "coordinator/research/audit/written_data.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "coordinator/research/audit/picture/formats.hpp"

namespace counterchain {
namespace {

struct Alphabet {
  std::string_view name;
  std::string_view remedy;
  std::string_view digits;
  // What else may stand among them.
  std::string_view fillers;
  // Fewer could be chance.
  std::ptrdiff_t least_digits;
  // A list of words has the letters of base64, but not its long lines.
  bool in_first_line = false;
};

constexpr Alphabet alphabets[] = {
    {"bits", "add --bits to measure those, as UTF-8", "01", " \t\v\f,;", 8},
    {"hex or decimal numbers", "decode it first, as with `xxd -r -p` for hex",
     "0123456789abcdefABCDEF", " \t,;:.-xX\\", 16},
    {"base64", "decode it first, as with `base64 -d`",
     "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_", "=", 16, true}};

// No UTF-8 text has these bytes. Wider encodings put them among the same digits.
bool is_foreign(std::uint8_t byte) { return byte == 0 || byte >= 0xfe; }

// A line of `xxd` or `hexdump -C` starts with an offset, and ends with its bytes as characters.
std::string_view without_character_column(std::string_view line) {
  constexpr std::size_t offset_digits = 8;
  constexpr std::size_t before_that_column = 48;
  const bool is_of_a_dump = line.find_first_not_of("0123456789abcdef") == offset_digits &&
                            (line[offset_digits] == ':' || line[offset_digits] == ' ');
  return is_of_a_dump ? line.substr(0, before_that_column) : line;
}

// Without foreign bytes, or the lines that frame PEM.
std::string plain_lines(std::string_view head) {
  std::string text(head);
  std::erase_if(text, is_foreign);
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
  const std::string_view counted = alphabet.in_first_line ? text.substr(0, text.find('\n')) : text;
  return text.find_first_not_of(std::string(alphabet.digits).append(alphabet.fillers) + '\n') ==
             std::string_view::npos &&
         std::ranges::count_if(counted, is_digit) >= alphabet.least_digits;
}

}  // namespace

void refuse_written_data(ByteView head, const std::string& name) {
  const auto refuse = [&](const std::string& kind, std::string_view remedy) {
    throw Error(Failure::usage, fmt::format("{} looks like {}", name, kind),
                fmt::format("{}, or add --bytes to measure the file's own bytes", remedy));
  };
  if (const std::string_view format = audit::picture_format_of(head); !format.empty()) {
    refuse(fmt::format("a {} picture", format), "give it to --image to measure its pixels");
  }
  const std::string lines = plain_lines(text_of(head));
  const std::string_view whole = trimmed(lines);
  const std::string_view under_heading =
      trimmed(whole.substr(std::min(whole.find('\n'), whole.size())));
  for (const Alphabet& alphabet : alphabets) {
    // A heading gives chance more places to start from, so more must follow it.
    if (is_written_in(alphabet, whole) ||
        (under_heading.size() >= 64 && is_written_in(alphabet, under_heading))) {
      refuse(fmt::format("a text of {}", alphabet.name), alphabet.remedy);
    }
  }
}

BitText::BitText(Input& text) : text_(text) {
  if (text.starts_with("\xef\xbb\xbf")) {
    Bytes mark(3);
    text_offset_ = text.read(0, mark);
  }
}

std::size_t BitText::read(std::uint64_t /*offset*/, MutableBytes out) {
  std::size_t filled = 0;
  Bytes piece;
  for (bool ended = false; !ended && filled < out.size();) {
    // No more than `out` can take, so that nothing need be kept for the next call.
    piece.resize(std::min(8 * (out.size() - filled) - bit_count_, 64 * kibibyte));
    const std::size_t count = text_.read(text_offset_, piece);
    text_offset_ += count;
    ended = count < piece.size();
    for (const std::uint8_t character : ByteView(piece).first(count)) {
      ++column_;
      if (character != '0' && character != '1') {
        pass_over(character);
      } else {
        bits_ = bits_ << 1 | (character & 1);
        if (++bit_count_ == 8) {
          out[filled++] = static_cast<std::uint8_t>(bits_);
          bit_count_ = 0;
        }
      }
      previous_ = character;
    }
  }
  return filled;
}

void BitText::pass_over(std::uint8_t character) {
  if (character == '\r' || character == '\n') {
    line_ += character == '\n' && previous_ == '\r' ? 0 : 1;
    column_ = 0;
  } else if (character != ' ' && character != ',' && character != ';' &&
             (character < '\t' || character > '\f')) {
    throw Error(
        Failure::usage,
        fmt::format("{} has {} at line {}, column {}", name(),
                    character > ' ' && character <= '~'
                        ? fmt::format("'{}'", static_cast<char>(character))
                        : fmt::format("the code {:#04x}", character),
                    line_, column_),
        is_foreign(character)
            ? "--bits takes UTF-8; convert the text, as with `iconv -f UTF-16 -t UTF-8`"
            : "--bits takes only 0, 1, commas, semicolons and white space, with no heading");
  }
}

}  // namespace counterchain
