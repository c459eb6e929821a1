#pragma once

#include <charconv>
#include <limits>

#include "coordinator/io/input.hpp"

namespace counterchain {

// The words of a text, a line at a time. What is malformed is thrown as damage.
class Words {
 public:
  Words(Input& text, Caller caller) : text_(text), caller_(std::move(caller)) {}

  std::string name() const { return text_.name(); }
  void require(bool sound) const {
    if (!sound) {
      refuse();
    }
  }

  bool next_line();

  std::string_view word();
  std::string unescaped();

  template <typename Number = std::uint64_t>
  Number number(Number most = std::numeric_limits<Number>::max(), int base = 10) {
    const auto value = parsed<Number>(word(), base);
    require(value <= most);
    return value;
  }

  // Fills `out`, whose size is a multiple of 8. After a dash it returns false instead.
  bool hex(MutableBytes out);

 private:
  template <typename Number>
  Number parsed(std::string_view digits, int base) const {
    Number value = 0;
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value, base);
    require(problem == std::errc() && end == digits.end());
    return value;
  }

  [[noreturn]] void refuse() const;
  void read_more();

  Input& text_;
  Caller caller_;
  std::uint64_t offset_ = 0;
  std::uint64_t line_number_ = 0;
  std::string held_;
  std::size_t next_ = 0;
  // What is left of it, with its newline.
  std::string_view line_;
};

}  // namespace counterchain
