#include <stb_image.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "common/base/error.hpp"
#include "coordinator/analysis/audit/confined.hpp"
#include "coordinator/analysis/audit/decoders.hpp"

namespace counterchain::audit {
namespace {

// Room for the costliest format, an interlaced PNG with four channels of 16 bits.
constexpr std::size_t decoder_bytes_per_pixel = 48;
constexpr unsigned decoder_seconds = 10;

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
  if (stbi_is_16_bit_from_memory(bytes.data(), size) != 0) {
    throw Error(Failure::usage, "its samples have 16 bits, and only 8 can be measured");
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

}  // namespace

Decoded decode_with_stb(ByteView file, const SizeCheck& check_size) {
  // stb_image crashes on some damaged files, and inflates a PNG without limit.
  const auto confined = [&](std::size_t pixels, const std::function<Bytes()>& decode) {
    return run_confined(
        {.memory = 8 * mebibyte + 4 * file.size() + decoder_bytes_per_pixel * pixels,
         .cpu_seconds = decoder_seconds},
        decode);
  };
  const Confined header = confined(0, [&] { return decode_shape(file); });
  if (!header.problem.empty()) {
    return {.problem = header.problem};
  }
  Shape shape{};
  std::memcpy(&shape, header.output.data(), std::min(header.output.size(), sizeof shape));
  // A BMP stored from the top down gives its height as negative.
  const auto width = static_cast<std::size_t>(std::abs(std::int64_t{shape.width}));
  const auto height = static_cast<std::size_t>(std::abs(std::int64_t{shape.height}));
  check_size(width, height);

  const std::size_t stored = std::clamp(shape.channels, 1, 4);
  const Confined samples = confined(width * height, [&] { return decode_samples(file, stored); });
  if (!samples.problem.empty()) {
    return {.problem = samples.problem};
  }
  if (samples.output.size() != width * height * stored) {
    return {.problem = "its pixels do not match its header"};
  }
  Picture picture{width, height, stored < 3 ? 1U : 3U};
  for (std::size_t i = 0; i < width * height; ++i) {
    const std::uint8_t* pixel = &samples.output[i * stored];
    std::copy_n(pixel, picture.channels, &picture.samples[i * picture.channels]);
    picture.left_out.alpha |=
        stored != picture.channels && pixel[stored - 1] != samples.output[stored - 1];
  }
  return {std::move(picture)};
}

}  // namespace counterchain::audit
