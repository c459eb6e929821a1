#include "coordinator/analysis/bit_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace counterchain {

BitText::BitText(Input& text) : text_(text) {
  std::size_t mark_size = text.starts_with("\xef\xbb\xbf") ? 3 : 0;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    mark_size = character_size_ = 2;
    low_byte_ = text.starts_with("\xfe") ? 1 : 0;
  }
  if (mark_size != 0) {
    Bytes mark(mark_size);
    text_offset_ = text.read(0, mark);
  }
}

std::size_t BitText::read(std::uint64_t /*offset*/, MutableBytes out) {
  std::size_t filled = 0;
  Bytes piece;
  for (bool ended = false; !ended && filled < out.size();) {
    // No more than `out` can take, so that nothing need be kept for the next call.
    const std::size_t wanted =
        character_size_ * std::min(8 * (out.size() - filled) - bit_count_, 64 * kibibyte);
    piece.resize(wanted);
    const std::size_t count = text_.read(text_offset_, piece);
    text_offset_ += count;
    ended = count < wanted;
    for (std::size_t at = 0; at + character_size_ <= count; at += character_size_) {
      const unsigned character =
          character_size_ == 1 ? piece[at] : piece[at + low_byte_] | piece[at + 1 - low_byte_] << 8;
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

void BitText::pass_over(unsigned character) {
  if (character == '\r' || character == '\n') {
    line_ += character == '\n' && previous_ == '\r' ? 0 : 1;
    column_ = 0;
  } else if (character != ' ' && character != ',' && character != ';' &&
             (character < '\t' || character > '\f')) {
    throw Error(Failure::usage,
                fmt::format("{} has {} at line {}, column {}", name(),
                            character > ' ' && character <= '~'
                                ? fmt::format("'{}'", static_cast<char>(character))
                                : fmt::format("the code {:#04x}", character),
                            line_, column_),
                "--bits takes only 0, 1, commas, semicolons and white space, with no heading");
  }
}

}  // namespace counterchain
