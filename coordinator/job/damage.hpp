#pragma once

#include <optional>
#include <string>

#include "common/base/buffer.hpp"
#include "common/container/header.hpp"

namespace counterchain {

// Neighbouring segments that fail for one reason.
struct Damage {
  enum class Cause {
    // Changed, moved, or from another file.
    segment,
    // The last segment here fails, as it also does if the file was cut or extended inside it.
    end,
    // The file stops between two segments.
    cut,
    // The sealed data is whole, but more follows it.
    extended,
    // Reading fails there.
    unreadable,
  };

  Cause cause = Cause::segment;
  std::uint64_t first_segment = 0;
  std::uint64_t segments = 0;
  // The plaintext that is lost. After `end` or `cut`, more may be missing.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

std::string describe(const Damage& damage);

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

}  // namespace counterchain
