#include "common/wire/announcement.hpp"

#include <fmt/core.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"

namespace counterchain {
namespace {

constexpr std::string_view marker = "counterchain-worker-ready";

}  // namespace

std::string line_of(const Announcement& announcement) {
  return fmt::format("{} {} {} {}\n", marker, announcement.address.port,
                     public_key_to_text(KeyKind::node_public, announcement.key),
                     announcement.address.host);
}

std::optional<Announcement> announcement_in(std::string_view line) {
  const std::vector<std::string_view> words =
      split(trimmed(line.substr(std::min(line.rfind(marker), line.size()))), ' ');
  // A worker of another protocol may add words, and must still be reached to be refused.
  if (words.size() < 4) {
    return std::nullopt;
  }
  try {
    return Announcement{
        {std::string(words[3]), static_cast<std::uint16_t>(parse_count(words[1], "", 1, 65535))},
        public_key_from_text(KeyKind::node_public, words[2], "")};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace counterchain
