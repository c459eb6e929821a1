#pragma once

#include <string>

#include "coordinator/research/audit/statistics.hpp"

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

// The customary measures of a cipher image. All the samples count alike, whatever their channel.

struct Neighbour {
  std::string_view direction;
  std::size_t right;
  std::size_t down;
};

inline constexpr std::array<Neighbour, 3> neighbours{
    {{"horizontal", 1, 0}, {"vertical", 0, 1}, {"diagonal", 1, 1}}};

// Of each sample with that neighbour's in the same channel.
Correlation correlation_with(const Neighbour& neighbour, const Picture& picture);

struct Difference {
  std::size_t samples = 0;
  std::size_t changed = 0;
  // The mean change of a sample, over 255.
  double uaci = 0;

  double npcr() const { return static_cast<double>(changed) / static_cast<double>(samples); }
};

// They have the same size.
Difference difference_of(ByteView a, ByteView b);
// They have the same width and height. Grey is compared with each channel of a colour.
Difference difference_of(const Picture& a, const Picture& b);

// Between random samples.
inline constexpr double ideal_npcr = 255.0 / 256;
inline constexpr double ideal_uaci = 257.0 / 768;
double uaci_deviation(std::size_t samples);

// Wu, Noonan and Agaian's tests (2011), which random samples fail with a chance of `level`.
struct CriticalValues {
  double level;
  double least_npcr;
  double least_uaci;
  double most_uaci;
};

inline constexpr std::array usual_levels{0.05, 0.01, 0.001};
CriticalValues critical_values(std::size_t samples, double alpha);

}  // namespace counterchain::audit
