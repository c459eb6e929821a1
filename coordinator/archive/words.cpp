#include "coordinator/archive/words.hpp"

#include <fmt/core.h>
#include <linux/limits.h>

namespace counterchain {

void Words::refuse() const {
  throw Error(Failure::damaged, fmt::format("{} is malformed at line {}", name(), line_number_));
}

bool Words::next_line() {
  require(line_.empty());
  ++line_number_;
  std::size_t end = held_.find('\n', next_);
  if (end == std::string::npos) {
    read_more();
    if (held_.empty()) {
      return false;
    }
    end = held_.find('\n');
    require(end != std::string::npos);
  }
  line_ = std::string_view(held_).substr(next_, end + 1 - next_);
  next_ = end + 1;
  return true;
}

std::string_view Words::word() {
  require(!line_.empty());
  const std::string_view word = line_.substr(0, std::min(line_.find(' '), line_.size() - 1));
  line_.remove_prefix(word.size() + 1);
  return word;
}

std::string Words::unescaped() {
  std::string_view rest = word();
  std::string bytes;
  for (std::size_t at = 0; (at = rest.find('%')) != std::string_view::npos;) {
    require(at + 3 <= rest.size());
    bytes.append(rest.substr(0, at));
    bytes += static_cast<char>(parsed<std::uint8_t>(rest.substr(at + 1, 2), 16));
    rest.remove_prefix(at + 3);
  }
  bytes.append(rest);
  return bytes;
}

bool Words::hex(MutableBytes out) {
  const std::string_view digits = word();
  if (digits == "-") {
    return false;
  }
  require(digits.size() == 2 * out.size());
  for (std::size_t at = 0; at < out.size(); at += 8) {
    store_be64(parsed<std::uint64_t>(digits.substr(2 * at, 16), 16), &out[at]);
  }
  return true;
}

void Words::read_more() {
  constexpr std::size_t longest_line = 4 * std::size_t{XATTR_SIZE_MAX};
  caller_.pulse();
  held_.erase(0, std::exchange(next_, 0));
  const Buffer more = text_.take(offset_, longest_line, 0);
  held_.append(text_of(more.bytes()));
  offset_ += more.size();
}

}  // namespace counterchain
