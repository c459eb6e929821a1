#include "coordinator/research/audit/picture.hpp"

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

Correlation correlation_with(const Neighbour& neighbour, const Picture& picture) {
  const ByteView samples = picture.samples;
  Correlation correlation;
  for (std::size_t y = 0; y + neighbour.down < picture.height; ++y) {
    correlation.add(
        samples.subspan(picture.index(0, y), picture.index(picture.width - neighbour.right, 0)),
        samples.subspan(picture.index(neighbour.right, y + neighbour.down)));
  }
  return correlation;
}

Difference difference_of(ByteView a, ByteView b) {
  std::size_t changed = 0;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    changed += a[i] != b[i] ? 1 : 0;
    sum += std::abs(a[i] - b[i]);
  }
  return {a.size(), changed, static_cast<double>(sum) / static_cast<double>(255 * a.size())};
}

Difference difference_of(const Picture& a, const Picture& b) {
  if (a.channels == b.channels) {
    return difference_of(a.samples, b.samples);
  }
  const Picture& grey = a.channels == 1 ? a : b;
  const Picture& colour = a.channels == 1 ? b : a;
  Bytes spread(colour.samples.size());
  for (std::size_t i = 0; i < spread.size(); ++i) {
    spread[i] = grey.samples[i / colour.channels];
  }
  return difference_of(spread, colour.samples);
}

double uaci_deviation(std::size_t samples) {
  constexpr double variance = 257.0 / (6 * 255) - ideal_uaci * ideal_uaci;
  return std::sqrt(variance / static_cast<double>(samples));
}

CriticalValues critical_values(std::size_t samples, double alpha) {
  const double npcr_deviation =
      std::sqrt(ideal_npcr * (1 - ideal_npcr) / static_cast<double>(samples));
  const double uaci_margin = normal_bound(alpha) * uaci_deviation(samples);
  // NPCR's test is one-sided.
  return {alpha, ideal_npcr - normal_bound(2 * alpha) * npcr_deviation, ideal_uaci - uaci_margin,
          ideal_uaci + uaci_margin};
}

}  // namespace counterchain::audit
