#include "coordinator/job/diagnosis.hpp"

#include "common/format/segment/partial.hpp"
#include "common/format/segment/segment.hpp"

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
  // It may be an intact last segment, with other data appended.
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

Error damage_error(const std::string& name, const Damage& damage, const Phrase& doubt) {
  return {damage.cause == Damage::Cause::unreadable ? Failure::io : Failure::damaged,
          {"{} is damaged{}: {}", name, doubt, describe(damage)},
          {"{} lists all the damage, and {} recovers the rest", Subcommand{"verify"},
           Subcommand{"decrypt", {{"salvage"}}}}};
}

}  // namespace counterchain
