#pragma once

#include <string>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

inline constexpr std::size_t least_picture_side = 16;
inline constexpr std::size_t max_picture_pixels = 25'000'000;
inline constexpr std::size_t max_picture_file_size = 128 * mebibyte;

// Rows from the top, each pixel one byte of grey or three of red, green and blue.
struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 1;
  Bytes samples = Bytes(width * height * channels);
  // What else its file holds.
  struct LeftOut {
    bool pages = false;
    // Unless it is the same in every pixel.
    bool alpha = false;
  } left_out{};

  std::size_t index(std::size_t x, std::size_t y) const { return (y * width + x) * channels; }
  Picture with(Bytes other_samples) const {
    return {width, height, channels, std::move(other_samples)};
  }
  // Red, green or blue, which are all alike in a grey picture.
  Picture channel(std::size_t colour) const;
  // Its size and channels.
  std::string description() const;
};

// Transparency is dropped, and it is grey if all its pixels are. A damaged file is refused. May
// fork, so call it before any thread starts.
Picture load_picture(const std::string& path, std::size_t least_side = least_picture_side);

// A padlock, 512 by 512 in grey, with both flat and shaded parts.
Picture drawn_picture();

// A large picture is thinned out, not smoothed, since smoothing would turn noise into flat grey.
Bytes preview_png(const Picture& picture);

}  // namespace counterchain::audit
