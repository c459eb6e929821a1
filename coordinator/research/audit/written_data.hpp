#pragma once

#include "coordinator/io/input.hpp"

// Files that stand for other data than their own bytes.
namespace counterchain {

// Throws if a file that begins so is a picture, or a text of bits, numbers or base64, since
// verdicts on its bytes would be taken for verdicts on that data. Random bytes are almost never
// refused.
void refuse_written_data(ByteView head, const std::string& name);

// The bytes that a UTF-8 text of the characters 0 and 1 spells, each from its highest bit. White
// space, commas and semicolons are passed over, and any other character is an error.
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
  void pass_over(std::uint8_t character);

  Input& text_;
  std::uint64_t text_offset_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t column_ = 0;
  std::uint8_t previous_ = 0;
  unsigned bits_ = 0;
  unsigned bit_count_ = 0;
};

}  // namespace counterchain
