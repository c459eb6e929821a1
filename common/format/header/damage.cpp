#include "common/format/header/damage.hpp"

#include <fmt/format.h>

#include <array>

#include "common/base/letters.hpp"

namespace counterchain {

namespace {

std::string in_snapshots(const std::vector<std::string>& ids) {
  if (ids.size() > 4) {
    return fmt::format(" (in {} snapshots, from {} to {})", ids.size(), ids.front(), ids.back());
  }
  return ids.empty()
             ? ""
             : fmt::format(" (in snapshot{} {})", ids.size() == 1 ? "" : "s", fmt::join(ids, ", "));
}

}  // namespace

std::string_view name_of(Damage::Cause cause) {
  constexpr std::array names{"segment",    "end",  "cut",  "extended",
                             "unreadable", "pack", "copy", "snapshot"};
  return names.at(static_cast<std::size_t>(cause));
}

std::string describe(const Damage& damage) {
  if (damage.cause == Damage::Cause::snapshot) {
    return damage.detail;
  }
  if (!damage.detail.empty()) {
    return damage.path.empty() ? damage.detail + "; no file is hit"
                               : fmt::format("{}, bytes {}-{}: {}{}", escaped_text(damage.path),
                                             damage.offset, damage.offset + damage.length - 1,
                                             damage.detail, in_snapshots(damage.snapshots()));
  }
  const std::string bytes =
      damage.length == 0
          ? fmt::format("plaintext from byte {}", damage.offset)
          : fmt::format("plaintext bytes {}-{}", damage.offset, damage.offset + damage.length - 1);
  const std::string segments = damage.segments == 1
                                   ? fmt::format("segment {}", damage.first_segment)
                                   : fmt::format("segments {}-{}", damage.first_segment,
                                                 damage.first_segment + damage.segments - 1);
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
    case Damage::Cause::unreadable:
      return fmt::format("{} ({}) cannot be read: the storage reports an error", segments, bytes);
    default:
      return fmt::format("{} ({}) {} authentication: changed, moved or taken from another file",
                         segments, bytes, damage.segments == 1 ? "fails" : "fail");
  }
}

}  // namespace counterchain
