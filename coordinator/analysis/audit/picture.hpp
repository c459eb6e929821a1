#pragma once

#include <string>

#include "common/base/bytes.hpp"

namespace counterchain::audit {

inline constexpr std::size_t least_picture_side = 16;
inline constexpr std::size_t max_picture_file_size = 128 * mebibyte;

// Rows from the top, each pixel one byte of grey or three of red, green and blue.
struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 1;
  Bytes samples = Bytes(width * height * channels);

  std::size_t index(std::size_t x, std::size_t y) const { return (y * width + x) * channels; }
  // Red, green or blue, which are all alike in a grey picture.
  Picture channel(std::size_t colour) const;
  // Its size and channels.
  std::string description() const;
};

// An audit encrypts the first page's colours, and needs least_picture_side. An analysis refuses a
// file that holds more, since a part that was left unencrypted must not pass unseen.
enum class Purpose { audit, analysis };

// ImageMagick decodes it. It is grey if all its pixels are. A damaged file is refused.
Picture load_picture(const std::string& path, Purpose purpose);

// Of any file that begins so, or else empty. Random bytes get a format about twice in 10^8.
std::string_view picture_format_of(ByteView head);

// A padlock, 512 by 512 in grey, with both flat and shaded parts.
Picture drawn_picture();

// A large picture is thinned out, not smoothed, since smoothing would turn noise into flat grey.
Bytes preview_png(const Picture& picture);

}  // namespace counterchain::audit
