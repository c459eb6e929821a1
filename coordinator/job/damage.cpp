#include "coordinator/job/damage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/segment/segment.hpp"

namespace counterchain {
namespace {

// Where the real last segment may end if more was added: before a few stray bytes, such as a
// newline, or before the zeros that fill up a tape's or a device's block.
std::set<std::size_t> likely_ends(ByteView stored, bool last) {
  constexpr std::size_t stray_bytes = 64;
  constexpr std::size_t zeros_in_tag = 4;
  const std::size_t before_zeros = text_of(stored).find_last_not_of('\0') + 1;
  std::set<std::size_t> ends{stored.size()};
  for (std::size_t zeros = 0; zeros <= zeros_in_tag; ++zeros) {
    ends.insert(std::min(before_zeros + zeros, stored.size()));
  }
  for (std::size_t stray = 1; last && stray <= std::min(stray_bytes, stored.size()); ++stray) {
    ends.insert(stored.size() - stray);
  }
  return ends;
}

}  // namespace

Diagnosis diagnose(const Container& container, std::uint64_t index, bool last, ByteView stored) {
  const Buffer room(stored.size());
  const auto open = [&](bool as_last, std::size_t end) -> std::optional<Buffer> {
    const Secret keys = container.keys.for_segment(container.scheme, index, as_last);
    const auto size =
        open_segment(container.scheme, auto_kernel, keys.view(), stored.first(end), room.bytes());
    return size ? std::optional(room.part(0, *size)) : std::nullopt;
  };
  if (const auto plaintext = last ? open(false, stored.size()) : std::nullopt) {
    return {Damage::Cause::cut, plaintext};
  }
  for (const std::size_t end : likely_ends(stored, last)) {
    if (const auto plaintext = open(true, end)) {
      return {Damage::Cause::extended, plaintext};
    }
  }
  return {last ? Damage::Cause::end : Damage::Cause::segment, std::nullopt};
}

std::string describe(const Damage& damage) {
  const std::string bytes =
      damage.length == 0
          ? fmt::format("plaintext from byte {}", damage.offset)
          : fmt::format("plaintext bytes {}-{}", damage.offset, damage.offset + damage.length - 1);
  switch (damage.cause) {
    case Damage::Cause::cut:
      return fmt::format("it is cut short after segment {} ({} is missing)",
                         damage.first_segment - 1, bytes);
    case Damage::Cause::extended:
      return fmt::format("it was extended: other data follows its last segment, {}",
                         damage.first_segment - 1);
    case Damage::Cause::end:
      return fmt::format(
          "segment {} ({}, and any after) fails authentication: the file was cut short, extended "
          "or changed at its end",
          damage.first_segment, bytes);
    default:
      return fmt::format("{} ({}) {} authentication: changed, moved or taken from another file",
                         damage.segments == 1
                             ? fmt::format("segment {}", damage.first_segment)
                             : fmt::format("segments {}-{}", damage.first_segment,
                                           damage.first_segment + damage.segments - 1),
                         bytes, damage.segments == 1 ? "fails" : "fail");
  }
}

}  // namespace counterchain
