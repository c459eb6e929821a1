#pragma once

#include <string_view>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

struct PictureFormat {
  // As ImageMagick calls it.
  std::string_view name;
  // An extended shell pattern for a file's first bytes, in hex.
  std::string_view signature;
  // A longer one, where random bytes would have the signature too often.
  std::string_view sure_signature{};
};

// From a file's first bytes alone. Null if it is no picture that we know.
const PictureFormat* picture_format_of(ByteView file);
// The same, for a file that may be anything. Random bytes get a format about twice in 10^8.
const PictureFormat* sure_picture_format_of(ByteView file);

}  // namespace counterchain::audit
