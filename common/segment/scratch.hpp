#pragma once

#include <optional>

#include "common/mode/scheme.hpp"

namespace counterchain {

// As open_segment(), but faster, since it may decrypt while it works out the tag. So nobody else
// may see `out` until it returns a size. A failure leaves all of `out` zero, which in place
// destroys the ciphertext. Only an authentic segment gets an error about its padding or its MAC.
std::optional<std::size_t> open_segment_in_scratch(const Scheme& scheme, std::string_view kernel,
                                                   ByteView keys, ByteView sealed,
                                                   MutableBytes out);

}  // namespace counterchain
