#include "coordinator/research/audit/picture/picture_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "coordinator/research/audit/picture/formats.hpp"
#include "coordinator/research/audit/picture/magick.hpp"
#include "coordinator/research/audit/picture/netpbm.hpp"

namespace counterchain::audit {
namespace {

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

PictureFile decoded(const std::string& name, Bytes file) {
  if (const std::string_view other = unreadable_format_of(file); !other.empty()) {
    throw unreadable_picture(name, fmt::format("its format, {}, cannot be read", other),
                             "save its samples as a PNG, a TIFF or a PGM of the same depth");
  }
  const std::string_view format = readable_format_of(file);
  if (format.empty()) {
    throw unreadable_picture(name, "its header is damaged or of an unknown format");
  }
  return format == "PNM" ? read_netpbm(name, file)
                         : PictureFile{read_with_magick(name, format, std::move(file))};
}

// Nothing if that format cannot hold it.
std::optional<Bytes> encoded_as(std::string_view format, const PictureFile& picture) {
  Bytes file = format == "PNM" || format == "PAM" ? write_netpbm(picture, format == "PAM")
                                                  : write_with_magick(picture.pages, format);
  if (file.size() > max_picture_file_size) {
    throw too_large(fmt::format("as a {} it would be larger than {}, and could not be read again",
                                format, format_size(max_picture_file_size)));
  }
  // ImageMagick changes what a format has no room for, and says nothing.
  return !file.empty() && decoded("the result", file) == picture ? std::optional(std::move(file))
                                                                 : std::nullopt;
}

std::vector<std::string_view> formats_for(const std::string& path) {
  const std::string extension = std::filesystem::path(path).extension();
  const auto is_among = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::any_of(extensions, [&](auto each) { return same_name(each, extension); });
  };
  if (is_among({".png"})) {
    return {"PNG"};
  }
  if (is_among({".tif", ".tiff"})) {
    return {"TIFF"};
  }
  if (is_among({".bmp"})) {
    return {"BMP"};
  }
  if (is_among({".pbm", ".pgm", ".ppm", ".pnm"})) {
    return {"PNM"};
  }
  if (is_among({".pam"})) {
    return {"PAM"};
  }
  if (is_among({".jpg", ".jpeg", ".gif", ".webp", ".jp2", ".j2k", ".heic", ".avif", ".jxl", ".tga",
                ".psd", ".dcm", ".pdf", ".svg"})) {
    throw Error(Failure::usage,
                fmt::format("a {} file is not written, since every sample must be kept losslessly",
                            extension),
                "name a .png, .tiff, .bmp, .pgm, .ppm or .pam file");
  }
  return {"PNG", "PAM"};
}

}  // namespace

Error unreadable_picture(const std::string& name, std::string_view problem, std::string_view hint) {
  return {Failure::usage, fmt::format("cannot read {} as a picture: {}", name, printable(problem)),
          std::string(hint)};
}

void PictureLimits::add_page(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) {
    throw unreadable_picture(name_, "it has no pixels");
  }
  if (++pages_ > max_pages) {
    throw Error(Failure::usage, fmt::format("{} has more than {} pages", name_, max_pages));
  }
  pixels_ += width * height;
  if (std::max({width, height, pixels_}) > max_picture_pixels) {
    throw too_large(fmt::format(
        "{} has {} by {} pixels{}, and the limit is {} million in all", name_, width, height,
        pages_ == 1 ? "" : fmt::format(" on page {}", pages_), max_picture_pixels / 1'000'000));
  }
}

PictureFile load_picture(Input& input) { return decoded(input.name(), read_whole(input)); }

Picture load_picture_to_audit(const std::string& path) {
  const auto input = open_input(path);
  Pages pages = load_picture(*input).pages;
  Picture all = std::move(pages.front());
  std::size_t unlike = 0;
  for (const Picture& page : std::span(pages).subspan(1)) {
    if (page.width == all.width && page.maximum == all.maximum &&
        page.channel_names() == all.channel_names()) {
      all.samples.insert(all.samples.end(), page.samples.begin(), page.samples.end());
      all.height += page.height;
    } else {
      ++unlike;
    }
  }
  if (unlike != 0) {
    log::warning(
        fmt::format("{} of the {} pages of {} differ from the first in width, depth or "
                    "channels, and are left out",
                    unlike, pages.size(), input->name()));
  }
  if (std::min(all.width, all.height) < least_picture_side) {
    throw Error(Failure::usage,
                fmt::format("{} has only {} by {} pixels", input->name(), all.width, all.height),
                fmt::format("use a picture of at least {0} by {0}", least_picture_side));
  }
  if (fits_eight_bits(all)) {
    narrow_to_eight_bits(all);
  }
  return all.with_channels(telling_channels(all));
}

Bytes encode_picture(const PictureFile& picture, const std::string& path) {
  for (const std::string_view format : formats_for(path)) {
    if (std::optional<Bytes> file = encoded_as(format, picture)) {
      return std::move(*file);
    }
  }
  const std::size_t pages = picture.pages.size();
  Picture first = picture.pages.front();
  first.maximum = picture.plain_maximum.value_or(first.maximum);
  throw Error(
      Failure::usage,
      fmt::format("the format of {} cannot hold {}{} as they are", printable(path),
                  pages == 1 ? "" : fmt::format("{} pages of ", pages), first.description()),
      "name a .pam file, which holds any picture");
}

}  // namespace counterchain::audit
