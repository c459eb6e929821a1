#include "coordinator/analysis/audit/picture.hpp"

#include <fmt/core.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/analysis/audit/confined.hpp"
#include "coordinator/job/input.hpp"

namespace counterchain::audit {
namespace {

constexpr std::size_t preview_side = 512;
// Room for the costliest format, an interlaced PNG with four channels of 16 bits.
constexpr std::size_t decoder_bytes_per_pixel = 48;
constexpr unsigned decoder_seconds = 10;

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

struct Shape {
  int width;
  int height;
  int channels;
};

// The bytes of a Shape, with the channels as stored.
Bytes decode_shape(ByteView bytes) {
  const auto size = static_cast<int>(bytes.size());
  Shape shape{};
  if (stbi_info_from_memory(bytes.data(), size, &shape.width, &shape.height, &shape.channels) ==
      0) {
    throw Error(Failure::usage, "its header is damaged, too large or of an unknown format");
  }
  // stb_image 2.27 would keep each sample's low byte.
  if (text_of(bytes).starts_with('P') && stbi_is_16_bit_from_memory(bytes.data(), size) != 0) {
    throw Error(Failure::usage, "a PGM or PPM must have 8 bits to a sample, and it has 16");
  }
  Bytes encoded(sizeof shape);
  std::memcpy(encoded.data(), &shape, sizeof shape);
  return encoded;
}

Bytes decode_samples(ByteView bytes, std::size_t channels) {
  const stbi_io_callbacks callbacks{WatchedFile::read, WatchedFile::skip, WatchedFile::at_end};
  WatchedFile file{bytes,
                   stbi_is_hdr_from_memory(bytes.data(), static_cast<int>(bytes.size())) != 0};
  Shape shape{};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &file, &shape.width, &shape.height, &shape.channels,
                               static_cast<int>(channels)),
      stbi_image_free);
  if (!pixels || file.cut) {
    const char* given = stbi_failure_reason();
    const std::string reason = file.cut || given == nullptr ? "it is cut short" : given;
    throw Error(Failure::usage,
                reason == "outofmem" ? "it takes too much memory to decode" : reason);
  }
  return copy_of({pixels.get(), channels * shape.width * shape.height});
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
  // stb_image crashes on some damaged files, and inflates a PNG without limit.
  const auto confined = [&](std::size_t pixels, const std::function<Bytes()>& decode) {
    Confined result =
        run_confined({.memory = 8 * mebibyte + 4 * bytes.size() + decoder_bytes_per_pixel * pixels,
                      .cpu_seconds = decoder_seconds},
                     decode);
    if (!result.problem.empty()) {
      throw unreadable(input->name(), result.problem);
    }
    return std::move(result.output);
  };
  Shape shape{};
  const Bytes encoded = confined(0, [&] { return decode_shape(bytes); });
  std::memcpy(&shape, encoded.data(), std::min(encoded.size(), sizeof shape));
  check_size(input->name(), shape.width, shape.height);

  const auto width = static_cast<std::size_t>(std::abs(shape.width));
  const auto height = static_cast<std::size_t>(std::abs(shape.height));
  const std::size_t channels = shape.channels < 3 ? 1 : 3;
  Bytes samples = confined(width * height, [&] { return decode_samples(bytes, channels); });
  if (samples.size() != width * height * channels) {
    throw unreadable(input->name(), "its pixels do not match its header");
  }
  return {width, height, channels, std::move(samples)};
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
