#pragma once

#include <optional>

#include "common/base/bytes.hpp"

namespace counterchain {

// The ways of writing data as text. Decimal numbers count as `hex`.
enum class Notation { bits, hex, base64 };

// Of a file that begins so, perhaps under a heading. Random bytes have none, but for a chance in a
// billion.
std::optional<Notation> notation_of(ByteView head);

}  // namespace counterchain
