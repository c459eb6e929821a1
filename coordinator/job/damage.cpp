#include "coordinator/job/damage.hpp"

#include <fmt/core.h>

#include "common/segment/partial.hpp"
#include "common/segment/segment.hpp"

namespace counterchain {

Diagnosis diagnose(const Container& container, std::uint64_t index, bool last, ByteView stored) {
  const Buffer room(stored.size());
  const auto open = [&](bool as_last, std::size_t end) -> std::optional<Buffer> {
    const Secret keys = container.keys.for_segment(container.scheme, index, as_last);
    const auto size =
        open_segment(container.scheme, auto_kernel, keys.view(), stored.first(end), room.bytes());
    return size ? std::optional(room.part(0, *size)) : std::nullopt;
  };
  if (const auto plaintext = open(last, stored.size())) {
    return {std::nullopt, plaintext, last ? Place::last : Place::inner};
  }
  if (const auto plaintext = last ? open(false, stored.size()) : std::nullopt) {
    return {Damage::Cause::cut, plaintext, Place::inner};
  }
  const Secret last_keys = container.keys.for_segment(container.scheme, index, true);
  if (const auto end = find_segment_end(container.scheme, last_keys.view(), stored)) {
    return {Damage::Cause::extended, open(true, *end), Place::last};
  }
  if (starts_as_segment(container.scheme, last_keys.view(), stored)) {
    return {Damage::Cause::end, std::nullopt, Place::last};
  }
  const Secret inner_keys = container.keys.for_segment(container.scheme, index, false);
  return {last ? Damage::Cause::end : Damage::Cause::segment, std::nullopt,
          starts_as_segment(container.scheme, inner_keys.view(), stored) ? Place::inner
                                                                         : Place::unproven};
}

Diagnosis diagnose_unreadable(const Container& container, std::uint64_t index, ByteView readable) {
  Diagnosis diagnosis = diagnose(container, index, false, readable);
  // The sealed file may end before the bad sector.
  diagnosis.cause = diagnosis.plaintext ? Damage::Cause::extended : Damage::Cause::unreadable;
  return diagnosis;
}

std::string describe(const Damage& damage) {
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
