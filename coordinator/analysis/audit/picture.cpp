#include "coordinator/analysis/audit/picture.hpp"

#include <fmt/core.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>

namespace counterchain::audit {
namespace {

constexpr std::size_t preview_side = 512;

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

}  // namespace

std::string Picture::description() const {
  return fmt::format("{} by {} pixels, {}", width, height,
                     channels == 1 ? "1 channel" : "3 channels");
}

Picture Picture::channel(std::size_t colour) const {
  Picture one{width, height};
  for (std::size_t i = 0; i < one.samples.size(); ++i) {
    one.samples[i] = samples[i * channels + colour % channels];
  }
  return one;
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
  Bytes samples;
  for (std::size_t y = 0; y < picture.height; y += step) {
    for (std::size_t x = 0; x < picture.width; x += step) {
      append(samples, ByteView(picture.samples).subspan(picture.index(x, y), picture.channels));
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
                             static_cast<int>(picture.channels), samples.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return png;
}

}  // namespace counterchain::audit
