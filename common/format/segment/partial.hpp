#pragma once

#include <optional>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// Work on a sealed segment of which only the start is wanted, or whose end is unknown.

// Padding hides the exact size until the segment is decrypted.
std::uint64_t least_plaintext_size(const Scheme& scheme, std::uint64_t sealed_size);

// Fills `out` with the start of what seal_segment() gives for a plaintext of that size, which is
// longer than `out`. It reads only as much as that takes.
void seal_start(const Scheme& scheme, std::string_view kernel, ByteView keys,
                std::uint64_t plaintext_size, const ReadAt& read_plaintext, MutableBytes out);

// Whether the first block proves that these keys sealed what is stored here, whatever has become
// of the rest. Only the counter of a mode with processes can.
bool starts_as_segment(const Scheme& scheme, ByteView keys, ByteView stored);

// The size of the authentic segment that the bytes start with, whatever follows it.
std::optional<std::size_t> find_segment_end(const Scheme& scheme, ByteView keys, ByteView stored);

}  // namespace counterchain
