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
  };

  Cause cause = Cause::segment;
  std::uint64_t first_segment = 0;
  std::uint64_t segments = 0;
  // The plaintext that is lost. After `end` or `cut`, more may be missing.
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

std::string describe(const Damage& damage);

struct Diagnosis {
  Damage::Cause cause;
  // If the segment proves authentic after all, and only the file's end is wrong.
  std::optional<Buffer> plaintext;
};

// Finds out why the bytes stored at a segment's place fail. `last` says that the file ends there.
Diagnosis diagnose(const Container& container, std::uint64_t index, bool last, ByteView stored);

}  // namespace counterchain
