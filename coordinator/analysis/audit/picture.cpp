#include "coordinator/analysis/audit/picture.hpp"

#include <fmt/core.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/job/input.hpp"

namespace counterchain::audit {
namespace {

constexpr std::size_t preview_side = 512;

Error too_large(const std::string& cause) {
  return {Failure::usage, cause, "scale the picture down"};
}

Error unreadable(const std::string& name, std::string_view reason) {
  return {Failure::usage, fmt::format("cannot read {} as a picture: {}", name, printable(reason)),
          "use a whole PNG, JPEG, BMP, GIF, TGA, PSD, HDR, PIC, PGM or PPM file"};
}

Bytes read_whole(Input& input) {
  if (input.has_byte_at(max_picture_file_size)) {
    throw too_large(fmt::format("{} is larger than {}, the limit for a picture", input.name(),
                                format_size(max_picture_file_size)));
  }
  Bytes bytes;
  Bytes piece(mebibyte);
  while (const std::size_t count = input.read(bytes.size(), piece)) {
    append(bytes, ByteView(piece).first(count));
  }
  return bytes;
}

// For several formats stb_image makes up whatever is missing from a cut file, so this watches it.
struct WatchedFile {
  static int read(void* self, char* out, int wanted) {
    WatchedFile& file = *static_cast<WatchedFile*>(self);
    const ByteView given = file.take(wanted);
    // The first read fills stb_image's own buffer, and only such reads ask for more than they need.
    file.buffer = file.buffer == nullptr ? out : file.buffer;
    file.cut |= out == file.buffer ? given.empty() : std::cmp_less(given.size(), wanted);
    if (given.empty() && file.is_hdr) {
      // stb_image 2.27 would read zeros as empty runs for ever.
      *out = 1;
      return 1;
    }
    std::ranges::copy(text_of(given), out);
    return static_cast<int>(given.size());
  }
  static void skip(void* self, int count) { static_cast<WatchedFile*>(self)->take(count); }
  static int at_end(void* self) { return static_cast<WatchedFile*>(self)->rest.empty() ? 1 : 0; }

  ByteView take(int count) {
    const ByteView taken = rest.first(std::min<std::size_t>(std::max(count, 0), rest.size()));
    rest = rest.subspan(taken.size());
    return taken;
  }

  ByteView rest;
  bool is_hdr;
  const char* buffer = nullptr;
  bool cut = false;
};

void check_size(const std::string& name, std::int64_t width, std::int64_t height) {
  // A BMP stored from the top down gives its height as negative.
  height = std::abs(height);
  if (std::cmp_greater(width * height, max_picture_pixels)) {
    throw too_large(fmt::format("{} has {} by {} pixels, and the limit is {} million", name, width,
                                height, max_picture_pixels / 1'000'000));
  }
  if (std::cmp_less(std::min(width, height), least_picture_side)) {
    throw Error(Failure::usage, fmt::format("{} has only {} by {} pixels", name, width, height),
                fmt::format("use a picture of at least {0} by {0}", least_picture_side));
  }
}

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

Picture load_picture(const std::string& path) {
  const auto input = open_input(path);
  const Bytes bytes = read_whole(*input);
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int stored_channels = 0;
  if (stbi_info_from_memory(bytes.data(), size, &width, &height, &stored_channels) == 0) {
    throw unreadable(input->name(), "its header is damaged, too large or of an unknown format");
  }
  check_size(input->name(), width, height);

  const int channels = stored_channels < 3 ? 1 : 3;
  const stbi_io_callbacks callbacks{WatchedFile::read, WatchedFile::skip, WatchedFile::at_end};
  WatchedFile file{bytes, stbi_is_hdr_from_memory(bytes.data(), size) != 0};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &file, &width, &height, &stored_channels, channels),
      stbi_image_free);
  if (!pixels || file.cut) {
    const char* reason = stbi_failure_reason();
    throw unreadable(input->name(), file.cut || reason == nullptr ? "it is cut short" : reason);
  }
  Picture picture{static_cast<std::size_t>(width), static_cast<std::size_t>(height),
                  static_cast<std::size_t>(channels)};
  copy_bytes({pixels.get(), picture.samples.size()}, picture.samples);
  return picture;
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
