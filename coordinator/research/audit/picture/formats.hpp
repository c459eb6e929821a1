#pragma once

#include <string_view>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

// As ImageMagick calls it, or else empty.
std::string_view readable_format_of(ByteView file);
// Of a picture that we know of and cannot read, or else empty.
std::string_view unreadable_format_of(ByteView file);

// Of any readable file that begins so, or else empty. Random bytes get a format about twice in
// 10^8.
std::string_view picture_format_of(ByteView head);

}  // namespace counterchain::audit
