#include "coordinator/analysis/audit/picture.hpp"

#include <fmt/core.h>
#include <stb_image_write.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>

#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/analysis/audit/decoders.hpp"
#include "coordinator/analysis/audit/picture_format.hpp"
#include "coordinator/job/input.hpp"

namespace counterchain::audit {
namespace {

constexpr std::size_t preview_side = 512;

Error too_large(const std::string& cause) {
  return {Failure::usage, cause, "scale the picture down"};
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

// Of the chunks that the pixels depend on. stb_image checks none.
bool png_checksums_hold(ByteView file) {
  const auto number_at = [&](std::size_t at) { return load_be64(&file[at - 4]) & 0xffffffff; };
  constexpr std::size_t frame_size = 12;
  for (std::size_t at = 8; at + frame_size <= file.size();) {
    const std::size_t size = number_at(at);
    const std::string_view type = text_of(file.subspan(at + 4, 4));
    // The decoders say if it is cut short.
    if (type == "IEND" || at + frame_size + size > file.size()) {
      break;
    }
    boost::crc_32_type sum;
    sum.process_bytes(type.data(), type.size() + size);
    if ((type == "IHDR" || type == "PLTE" || type == "IDAT") &&
        sum.checksum() != number_at(at + 8 + size)) {
      return false;
    }
    at += frame_size + size;
  }
  return true;
}

Decoded decode(ByteView file, const SizeCheck& check_size) {
  const PictureFormat* format = picture_format_of(file);
  const std::string_view name = format == nullptr ? "" : format->name;
  if (name == "PNG" && !png_checksums_hold(file)) {
    return {.problem = "it is damaged: a checksum is wrong"};
  }
  std::optional<Decoded> first = decode_with_imagemagick(file, check_size);
  if (first && first->problem.empty()) {
    return std::move(*first);
  }
  // It also checks the size of a picture that ImageMagick would not open.
  Decoded second = decode_with_stb(file, check_size);
  // stb_image makes up the pixels of a damaged file, and cannot tell whether a JPEG is one.
  const bool stands_in =
      !first || (first->problem == no_imagemagick && name != "JPEG" && second.problem.empty());
  return stands_in ? std::move(second) : std::move(*first);
}

// Many formats can store grey only as three equal channels.
Picture with_fewest_channels(Picture picture) {
  if (picture.channels == 1) {
    return picture;
  }
  Picture grey{.width = picture.width, .height = picture.height, .left_out = picture.left_out};
  for (std::size_t i = 0; i < grey.samples.size(); ++i) {
    const std::uint8_t* pixel = &picture.samples[3 * i];
    if (pixel[0] != pixel[1] || pixel[0] != pixel[2]) {
      return picture;
    }
    grey.samples[i] = pixel[0];
  }
  return grey;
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

Picture load_picture(const std::string& path, std::size_t least_side) {
  const auto input = open_input(path);
  const std::string name = input->name();
  const Bytes file = read_whole(*input);
  const SizeCheck check_size = [&](std::size_t width, std::size_t height) {
    if (width > max_picture_pixels || width * height > max_picture_pixels) {
      throw too_large(fmt::format("{} has {} by {} pixels, and the limit is {} million", name,
                                  width, height, max_picture_pixels / 1'000'000));
    }
    if (std::min(width, height) < least_side) {
      throw Error(Failure::usage, fmt::format("{} has only {} by {} pixels", name, width, height),
                  fmt::format("use a picture of at least {0} by {0}", least_side));
    }
  };
  Decoded decoded = decode(file, check_size);
  if (decoded.problem == no_imagemagick) {
    throw Error(Failure::io, fmt::format("cannot read {}: {}", name, no_imagemagick),
                "install ImageMagick, as with `sudo apt-get install imagemagick`");
  }
  if (!decoded.problem.empty()) {
    throw Error(
        Failure::usage,
        fmt::format("cannot read {} as a picture: {}", name, printable(decoded.problem)),
        std::string(decoded.hint.empty()
                        ? "use a whole PNG, JPEG, TIFF, BMP, GIF, WebP, JPEG 2000, PGM or PPM file"
                        : decoded.hint));
  }
  return with_fewest_channels(std::move(decoded.picture));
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
