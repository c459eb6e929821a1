#pragma once

#include <string_view>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

struct PictureFormat {
  // As ImageMagick calls it.
  std::string_view name;
  // An extended shell pattern for a file's first bytes, in hex.
  std::string_view signature;
};

// From a file's first bytes alone. Null if it is no picture that we know.
const PictureFormat* picture_format_of(ByteView file);

}  // namespace counterchain::audit
