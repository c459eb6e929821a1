#pragma once

#include <functional>
#include <optional>

#include "coordinator/analysis/audit/picture.hpp"

// Each decodes in a child process, with limited time and memory.
namespace counterchain::audit {

// Throws if a picture of that width and height is not to be decoded.
using SizeCheck = std::function<void(std::size_t, std::size_t)>;

struct Decoded {
  Picture picture{};
  // Why there is no picture. Empty if there is one.
  std::string problem{};
  // What to do about it, if not the usual.
  std::string_view hint{};
};

inline constexpr std::string_view no_imagemagick = "ImageMagick's convert is not on the PATH";

// Nothing if the file is not for ImageMagick.
std::optional<Decoded> decode_with_imagemagick(ByteView file, const SizeCheck& check_size);

// Forks, so no other thread may be running.
Decoded decode_with_stb(ByteView file, const SizeCheck& check_size);

}  // namespace counterchain::audit
