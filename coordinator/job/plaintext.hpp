#pragma once

#include "common/format/header/header.hpp"
#include "coordinator/io/input.hpp"

namespace counterchain {

// Opening segments on the thread that wants them, with no job. Damage is thrown.

struct OpenedSegment {
  Buffer plaintext;
  bool last = false;
};

// A stream must stand at that segment.
OpenedSegment open_stored_segment(Input& sealed, const Container& container, std::uint64_t index);

// All of a small file, leaving no copy in memory.
Secret secret_plaintext_of(Input& sealed, const Container& container);

// It can seek if `sealed` can and is no device. Its size() then authenticates the last segment.
std::unique_ptr<Input> plaintext_of(Input& sealed, const Container& container,
                                    const Caller& caller);

}  // namespace counterchain
