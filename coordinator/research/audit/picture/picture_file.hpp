#pragma once

#include "common/base/error.hpp"
#include "coordinator/io/input.hpp"
#include "coordinator/research/audit/picture/picture.hpp"

namespace counterchain::audit {

inline constexpr std::size_t max_picture_file_size = 128 * mebibyte;
inline constexpr std::size_t max_picture_pixels = 25'000'000;
inline constexpr std::size_t max_pages = 10'000;

struct PictureFile {
  Pages pages;
  // Of a cipher picture whose plain one had a maximum that does not fill its bits.
  std::optional<unsigned> plain_maximum{};

  bool operator==(const PictureFile&) const = default;
};

// Every page and channel, with the samples as stored. A damaged file is refused.
PictureFile load_picture(Input& input);

// The pages one below the other, as far as they are like the first, with the telling channels.
Picture load_picture_to_audit(const std::string& path);

// The extension chooses the format. It throws unless that gives the same samples back.
Bytes encode_picture(const PictureFile& picture, const std::string& path);

// For the decoders.

inline constexpr std::string_view usual_formats =
    "use a whole PNG, JPEG, TIFF, BMP, GIF, WebP, JPEG 2000, PGM or PPM file";
Error unreadable_picture(const std::string& name, std::string_view problem,
                         std::string_view hint = usual_formats);

// Throws once a file's pages pass a limit.
class PictureLimits {
 public:
  explicit PictureLimits(std::string name) : name_(std::move(name)) {}
  void add_page(std::uint64_t width, std::uint64_t height);

 private:
  std::string name_;
  std::size_t pages_ = 0;
  std::uint64_t pixels_ = 0;
};

}  // namespace counterchain::audit
