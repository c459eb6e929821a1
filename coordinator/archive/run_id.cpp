#include "coordinator/archive/run_id.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <charconv>

#include "common/base/error.hpp"
#include "common/base/secret.hpp"

namespace counterchain {

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && std::ranges::all_of(text, [](char letter) {
           return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f');
         });
}

std::string RunId::text() const { return fmt::format(FMT_COMPILE("{:08x}{:08x}"), random, number); }

std::optional<RunId> RunId::from_text(std::string_view text) {
  if (!is_hex(text, 16)) {
    return std::nullopt;
  }
  std::uint64_t both = 0;
  std::from_chars(text.begin(), text.end(), both, 16);
  return RunId{static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32)};
}

RunId RunId::next() const {
  if (number == UINT32_MAX) {
    throw Error(Failure::damaged, "no run can follow " + text() + ", which no run has made",
                "remove the archive's files of that name");
  }
  return {number + 1, static_cast<std::uint32_t>(load_le64(Secret::random(8).view().data()))};
}

}  // namespace counterchain
