#pragma once

#include <bit>
#include <string>
#include <vector>

#include "coordinator/research/audit/statistics.hpp"

namespace counterchain::audit {

inline constexpr std::size_t least_picture_side = 16;

using Samples = std::vector<std::uint16_t>;
using ChannelNames = std::vector<std::string_view>;

// One page. Rows from the top, and in each pixel grey, or red, green and blue, or the four inks,
// and then any alpha.
struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 1;
  Samples samples = Samples(width * height * channels);
  unsigned maximum = 255;
  bool is_cmyk = false;

  std::size_t index(std::size_t x, std::size_t y) const { return (y * width + x) * channels; }
  // Of a sample.
  unsigned bits() const { return static_cast<unsigned>(std::bit_width(maximum)); }
  bool has_alpha() const { return is_cmyk ? channels == 5 : channels % 2 == 0; }
  ChannelNames channel_names() const;
  // Grey stands in for red, green and blue, and the reverse for a grey picture. A missing alpha is
  // opaque.
  Picture with_channels(const ChannelNames& names) const;
  // Its size and channels, and its maximum unless that is 255.
  std::string description() const;

  bool operator==(const Picture&) const = default;
};

using Pages = std::vector<Picture>;

// Those that say something of their own: grey alone if every pixel is grey, and alpha if it varies.
ChannelNames telling_channels(const Picture& picture);
// Its samples have 8 bits, or have 16 that only repeat those.
bool fits_eight_bits(const Picture& picture);
// Only for such a picture.
void narrow_to_eight_bits(Picture& picture);

// What is encrypted: the samples end to end, each in bits() bits, the highest first.
Bytes packed(std::span<const Picture> pages);
// Pages like those, with such bytes as their samples, which can then fill their bits.
Pages unpacked(ByteView bytes, std::span<const Picture> like);

// A padlock, 512 by 512 in grey, with both flat and shaded parts.
Picture drawn_picture();

// A large picture is thinned out, not smoothed, since smoothing would turn noise into flat grey.
Bytes preview_png(const Picture& picture);

}  // namespace counterchain::audit
