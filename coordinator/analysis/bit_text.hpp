#pragma once

#include "coordinator/job/input.hpp"

namespace counterchain {

// The bytes that a text of the characters 0 and 1 spells, each from its highest bit. White space,
// commas and semicolons are passed over, and any other character is an error. A byte-order mark may
// make it UTF-16.
class BitText final : public Input {
 public:
  explicit BitText(Input& text);

  std::string name() const override { return text_.name(); }
  std::optional<std::uint64_t> size() const override { return std::nullopt; }
  std::size_t read(std::uint64_t offset, MutableBytes out) override;
  void check_unchanged() const override { text_.check_unchanged(); }

  // At the end, those that were too few for a byte.
  unsigned spare_bits() const { return bit_count_; }

 private:
  void pass_over(unsigned character);

  Input& text_;
  std::uint64_t text_offset_ = 0;
  // The bytes of a character, and which of them is the lowest.
  std::size_t character_size_ = 1;
  std::size_t low_byte_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t column_ = 0;
  unsigned previous_ = 0;
  unsigned bits_ = 0;
  unsigned bit_count_ = 0;
};

}  // namespace counterchain
