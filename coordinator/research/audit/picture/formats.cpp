#include "coordinator/research/audit/picture/formats.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

namespace counterchain::audit {
namespace {

struct PictureFormat {
  std::string_view name;
  // An extended shell pattern for a file's first bytes, in hex.
  std::string_view signature;
  // A longer one, where random bytes would have the signature too often.
  std::string_view sure_signature{};
};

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
    // It has no signature, but few types and depths.
    {"TGA", "??@(000[23ab]|010[19])??????????????????????????@(0[8f]|1[08]|20)",
     "??@(000[23ab]0000000000|010[19]0000????@(0f|1[08]|20))"}};

struct OtherFormat {
  std::string_view name;
  std::size_t offset;
  std::string_view mark;
};

constexpr OtherFormat other_formats[] = {{"DICOM", 128, "DICM"},
                                         {"NIfTI", 344, "n+1"},
                                         {"FITS", 0, "SIMPLE  ="},
                                         {"HEIF", 4, "ftyphei"},
                                         {"HEIF", 4, "ftypmif1"},
                                         {"AVIF", 4, "ftypavi"},
                                         {"JPEG XL", 4, "JXL "},
                                         {"JPEG XL", 0, "\xff\x0a"},
                                         {"OpenEXR", 0, "v/1\x01"},
                                         {"Radiance HDR", 0, "#?R"},
                                         {"PFM", 0, "PF\n"},
                                         {"PFM", 0, "Pf\n"},
                                         {"QOI", 0, "qoif"},
                                         {"PDF", 0, "%PDF"},
                                         {"PostScript", 0, "%!"},
                                         {"SVG", 0, "<svg"},
                                         {"SVG or other XML", 0, "<?xml"},
                                         {"NumPy", 1, "NUMPY"},
                                         {"MATLAB", 0, "MATLAB"}};

std::string_view format_by_signature(ByteView file, bool sure) {
  const std::string head = to_hex(file.first(std::min<std::size_t>(file.size(), 32)));
  const auto has = [&](std::string_view signature) {
    return fnmatch(fmt::format("{}*", signature).c_str(), head.c_str(), FNM_EXTMATCH) == 0;
  };
  const auto* found = std::ranges::find_if(picture_formats, has, &PictureFormat::signature);
  const bool known = found != std::end(picture_formats) && (!sure || has(found->sure_signature));
  return known ? found->name : "";
}

// ImageMagick would read only its first frame.
bool is_animated_png(ByteView file) {
  for (std::uint64_t at = 8; at + 8 <= file.size(); at += 12 + (load_be64(&file[at]) >> 32)) {
    if (text_of(file.subspan(at + 4, 4)) == "acTL") {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string_view readable_format_of(ByteView file) { return format_by_signature(file, false); }
std::string_view picture_format_of(ByteView head) { return format_by_signature(head, true); }

std::string_view unreadable_format_of(ByteView file) {
  if (const std::string_view readable = picture_format_of(file); !readable.empty()) {
    return readable == "PNG" && is_animated_png(file) ? "animated PNG" : "";
  }
  const auto* found = std::ranges::find_if(other_formats, [&](const OtherFormat& format) {
    return text_of(file).substr(std::min(format.offset, file.size())).starts_with(format.mark);
  });
  return found == std::end(other_formats) ? "" : found->name;
}

}  // namespace counterchain::audit
