#include "coordinator/research/audit/picture/picture.hpp"

#include <fmt/core.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>

#include "common/base/units.hpp"

namespace counterchain::audit {
namespace {

constexpr std::size_t preview_side = 512;
// An 8-bit sample is widened by repeating its byte.
constexpr unsigned widening = 257;

std::uint8_t padlock_shade(double x, double y) {
  const double across = std::abs(x - 256);
  const bool keyhole =
      std::hypot(across, y - 305) < 26 || (y > 305 && y < 385 && across < (y - 265) / 6);
  if (across < 140 && y > 230 && y < 440) {
    return keyhole ? 15 : 90;
  }
  const double off_shackle = std::abs(std::hypot(across, std::min(y - 160, 0.0)) - 85);
  if (y < 440 && off_shackle < 22) {
    return static_cast<std::uint8_t>(170 - off_shackle * off_shackle / 4);
  }
  return y < 420 ? 235 : static_cast<std::uint8_t>(60 + x / 4 + (y - 420) / 2);
}

// Whether, in each pixel, that channel is like the one so many samples back.
bool repeats(const Picture& picture, std::size_t channel, std::size_t back) {
  for (std::size_t at = channel; at < picture.samples.size(); at += picture.channels) {
    if (at >= back && picture.samples[at] != picture.samples[at - back]) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string Picture::description() const {
  return fmt::format("{} by {} pixels, {}{}", width, height, counted(channels, "channel"),
                     maximum == 255 ? "" : fmt::format(", maximum {}", maximum));
}

ChannelNames Picture::channel_names() const {
  ChannelNames names{"grey"};
  if (is_cmyk) {
    names = {"cyan", "magenta", "yellow", "black"};
  } else if (channels > 2) {
    names = {"red", "green", "blue"};
  }
  if (has_alpha()) {
    names.emplace_back("alpha");
  }
  return names;
}

Picture Picture::with_channels(const ChannelNames& names) const {
  const ChannelNames own = channel_names();
  Picture chosen{
      width,        height,
      names.size(), Samples(width * height * names.size(), static_cast<std::uint16_t>(maximum)),
      maximum,      is_cmyk && names.size() > 1};
  for (std::size_t to = 0; to < names.size(); ++to) {
    const auto found = std::ranges::find(own, names[to]);
    if (found == own.end() && names[to] == "alpha") {
      continue;
    }
    const std::size_t from = found == own.end() ? 0 : found - own.begin();
    for (std::size_t pixel = 0; pixel < width * height; ++pixel) {
      chosen.samples[pixel * names.size() + to] = samples[pixel * channels + from];
    }
  }
  return chosen;
}

ChannelNames telling_channels(const Picture& picture) {
  ChannelNames names = picture.channel_names();
  if (picture.has_alpha() && repeats(picture, picture.channels - 1, picture.channels)) {
    names.pop_back();
  }
  if (names.front() == "red" && repeats(picture, 1, 1) && repeats(picture, 2, 1)) {
    names.erase(names.begin(), names.begin() + 2);
    names.front() = "grey";
  }
  return names;
}

bool fits_eight_bits(const Picture& picture) {
  return picture.maximum == UINT8_MAX ||
         (picture.maximum == UINT16_MAX &&
          std::ranges::all_of(picture.samples, [](unsigned each) { return each % widening == 0; }));
}

void narrow_to_eight_bits(Picture& picture) {
  picture.maximum = UINT8_MAX;
  for (std::uint16_t& sample : picture.samples) {
    sample &= UINT8_MAX;
  }
}

Bytes packed(std::span<const Picture> pages) {
  Bytes bytes;
  std::uint32_t pending = 0;
  unsigned count = 0;
  for (const Picture& page : pages) {
    const unsigned bits = page.bits();
    for (const std::uint16_t sample : page.samples) {
      pending = pending << bits | sample;
      for (count += bits; count >= 8; count -= 8) {
        bytes.push_back(static_cast<std::uint8_t>(pending >> (count - 8)));
      }
    }
  }
  if (count != 0) {
    bytes.push_back(static_cast<std::uint8_t>(pending << (8 - count)));
  }
  return bytes;
}

Pages unpacked(ByteView bytes, std::span<const Picture> like) {
  Pages pages(like.begin(), like.end());
  std::uint32_t pending = 0;
  unsigned count = 0;
  auto next = bytes.begin();
  for (Picture& page : pages) {
    const unsigned bits = page.bits();
    page.maximum = (1U << bits) - 1;
    for (std::uint16_t& sample : page.samples) {
      for (; count < bits; count += 8) {
        pending = pending << 8 | *next++;
      }
      count -= bits;
      sample = static_cast<std::uint16_t>(pending >> count & page.maximum);
    }
  }
  return pages;
}

Picture drawn_picture() {
  Picture picture{512, 512};
  for (std::size_t y = 0; y < picture.height; ++y) {
    for (std::size_t x = 0; x < picture.width; ++x) {
      picture.samples[picture.index(x, y)] =
          padlock_shade(static_cast<double>(x), static_cast<double>(y));
    }
  }
  return picture;
}

Bytes preview_png(const Picture& picture) {
  const std::size_t step =
      divide_rounding_up(std::max(picture.width, picture.height), preview_side);
  // Inks are shown as the light that the first three leave.
  const std::size_t channels = picture.is_cmyk ? 3 : picture.channels;
  Bytes samples;
  for (std::size_t y = 0; y < picture.height; y += step) {
    for (std::size_t x = 0; x < picture.width; x += step) {
      for (const unsigned sample :
           std::span(picture.samples).subspan(picture.index(x, y), channels)) {
        const unsigned shade = sample * UINT8_MAX / picture.maximum;
        samples.push_back(static_cast<std::uint8_t>(picture.is_cmyk ? UINT8_MAX - shade : shade));
      }
    }
  }
  Bytes png;
  const auto collect = [](void* to, void* data, int size) {
    append(*static_cast<Bytes*>(to),
           {static_cast<const std::uint8_t*>(data), static_cast<std::size_t>(size)});
  };
  if (stbi_write_png_to_func(collect, &png,
                             static_cast<int>(divide_rounding_up(picture.width, step)),
                             static_cast<int>(divide_rounding_up(picture.height, step)),
                             static_cast<int>(channels), samples.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return png;
}

}  // namespace counterchain::audit
