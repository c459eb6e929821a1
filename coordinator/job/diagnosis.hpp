#pragma once

#include <optional>
#include <string>

#include "common/base/buffer.hpp"
#include "common/base/error.hpp"
#include "common/format/header/damage.hpp"
#include "common/format/header/header.hpp"

namespace counterchain {

// Where in the sealed file a segment is proven to belong, even if it is damaged.
enum class Place { unproven, inner, last };

struct Diagnosis {
  // Nothing if it is sound after all, as when only the first read of it failed.
  std::optional<Damage::Cause> cause{};
  // If the segment is authentic, whatever is wrong with the file's end.
  std::optional<Buffer> plaintext{};
  Place place = Place::unproven;
};

// Finds out why the bytes stored at a segment's place fail. `last` says that the file ends there.
Diagnosis diagnose(const Container& container, std::uint64_t index, bool last, ByteView stored);

// Likewise where reading has failed, given what could be read before that.
Diagnosis diagnose_unreadable(const Container& container, std::uint64_t index, ByteView readable);

// `doubt` names what else it could mean.
Error damage_error(const std::string& name, const Damage& damage, const Phrase& doubt = {});

}  // namespace counterchain
