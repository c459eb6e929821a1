#pragma once

#include <optional>

#include "common/base/key_text.hpp"
#include "common/wire/address.hpp"

namespace counterchain {

// What a worker under --tether prints once it listens.
struct Announcement {
  // The host is its own name for itself.
  Address address;
  PublicKey key;
};

std::string line_of(const Announcement& announcement);
// Other text may come before it on the line, as from a banner that does not end its own.
std::optional<Announcement> announcement_in(std::string_view line);

}  // namespace counterchain
