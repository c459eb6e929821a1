#include "coordinator/analysis/audit/picture_format.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

namespace counterchain::audit {
namespace {

// None of these can name another file or hold a script, as SVG and PostScript can.
constexpr PictureFormat picture_formats[] = {
    {"PNG", "89504e470d0a1a0a"},
    {"JPEG", "ffd8ff", "ffd8ff@(e?|fe|d[bd]|c[0-4])"},
    {"TIFF", "@(49492[ab]00|4d4d002[ab])"},
    {"GIF", "474946383[79]61"},
    {"BMP", "424d??????????????????????????000000"},
    {"PNM", "503[1-7]@(0[9ad]|2[03])",
     "503[1-7]@(2320[2-7]?|+(0[9ad]|20)@(+(3[0-9])+(0[9ad]|20)3[0-9]|23|[45]?[45]?[45]?))"},
    {"WEBP", "52494646????????57454250"},
    {"JP2", "0000000c6a502020"},
    {"J2K", "ff4fff51"},
    {"PSD", "38425053"},
    {"SUN", "59a66a95"},
    {"HDR", "233f52@(414449414e4345|474245)0a"},
    {"PIC", "5380f634"},
    // It has no signature, but few types and depths.
    {"TGA", "??@(000[23ab]|010[19])??????????????????????????@(0[8f]|1[08]|20)",
     "??@(000[23ab]0000000000|010[19]0000????@(0f|1[08]|20))"}};

bool has_signature(ByteView file, std::string_view signature) {
  const std::string head = to_hex(file.first(std::min<std::size_t>(file.size(), 32)));
  return fnmatch(fmt::format("{}*", signature).c_str(), head.c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace

const PictureFormat* picture_format_of(ByteView file) {
  const auto* found = std::ranges::find_if(picture_formats, [&](const PictureFormat& format) {
    return has_signature(file, format.signature);
  });
  return found == std::end(picture_formats) ? nullptr : found;
}

const PictureFormat* sure_picture_format_of(ByteView file) {
  const PictureFormat* format = picture_format_of(file);
  return format != nullptr && has_signature(file, format->sure_signature) ? format : nullptr;
}

}  // namespace counterchain::audit
