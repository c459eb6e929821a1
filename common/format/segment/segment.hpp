#pragma once

#include <optional>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// A sealed segment is a raw message and a 16-byte tag. Its keys are the cipher's key, the IV, k1
// and k2, end to end.

std::size_t segment_keys_size(const Scheme& scheme);
std::uint64_t sealed_segment_size(const Scheme& scheme, std::uint64_t plaintext_size);

// `sealed` has sealed_segment_size() bytes. Works in place as encrypt_message() does.
void seal_segment(const Scheme& scheme, std::string_view kernel, ByteView keys, ByteView plaintext,
                  MutableBytes sealed);

struct SegmentToSeal {
  ByteView keys;
  ByteView plaintext;
  MutableBytes sealed;
};

// As seal_segment() on each, but side by side where the kernel can. None may overlap another.
void seal_segments(const Scheme& scheme, std::string_view kernel,
                   std::span<const SegmentToSeal> segments);

// How many that would best be given. A kernel that this CPU lacks counts as its first.
std::size_t segments_at_once(const Scheme& scheme, std::string_view kernel);

bool segment_is_authentic(const Scheme& scheme, std::string_view kernel, ByteView keys,
                          ByteView sealed);

// Returns the plaintext's size, or nothing, with `out` untouched, if the tag does not match.
// Works in place as decrypt_message() does.
std::optional<std::size_t> open_segment(const Scheme& scheme, std::string_view kernel,
                                        ByteView keys, ByteView sealed, MutableBytes out);

// As open_segment(), but faster, since it may decrypt while it works out the tag. So nobody else
// may see `out` until it returns a size. A failure leaves all of `out` zero, which in place
// destroys the ciphertext. Only an authentic segment gets an error about its padding or its MAC.
std::optional<std::size_t> open_segment_in_scratch(const Scheme& scheme, std::string_view kernel,
                                                   ByteView keys, ByteView sealed,
                                                   MutableBytes out);

}  // namespace counterchain
