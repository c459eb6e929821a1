#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace counterchain {

// Names a run's key and its snapshot. Runs are counted, so their order owes nothing to a clock.
struct RunId {
  std::uint32_t number = 0;
  std::uint32_t random = 0;

  // Sixteen hex digits. The random ones come first, so that a few tell one from the others.
  std::string text() const;
  static std::optional<RunId> from_text(std::string_view text);
  RunId next() const;

  auto operator<=>(const RunId&) const = default;
};

// Of the state that an archive had in format 1.
inline constexpr RunId format_one_id{};

bool is_hex(std::string_view text, std::size_t digits);

}  // namespace counterchain
