#include "coordinator/research/audit/picture/tiff_tags.hpp"

#include <fmt/core.h>

#include <map>

#include "coordinator/research/audit/picture/picture_file.hpp"

// TIFF 6.0, and BigTIFF.
namespace counterchain::audit {
namespace {

enum class TiffTag {
  photometric = 262,
  samples = 277,
  planes = 284,
  extra_samples = 338,
  sample_format = 339
};

class TiffDirectories {
 public:
  // The first value of each tag.
  using Values = std::map<TiffTag, MutableBytes>;

  explicit TiffDirectories(MutableBytes file)
      : file_(file),
        word_(number_in(bytes_at(2, 2)) == 43 ? 8 : 4),
        next_(number_in(bytes_at(word_, word_))) {}

  bool has_next() const { return next_ != 0 && next_ < file_.size(); }

  Values next() {
    const std::size_t count_size = word_ == 8 ? 8 : 2;
    const std::uint64_t entries =
        std::min<std::uint64_t>(number_in(bytes_at(next_, count_size)), most_entries);
    std::uint64_t at = next_ + count_size;
    Values values;
    for (std::uint64_t entry = 0; entry < entries; ++entry, at += 4 + 2 * word_) {
      constexpr std::uint64_t type_of_shorts = 3;
      const std::size_t size = number_in(bytes_at(at + 2, 2)) == type_of_shorts ? 2 : 4;
      const std::uint64_t place = at + 4 + word_;
      const bool is_inline = number_in(bytes_at(at + 4, word_)) <= word_ / size;
      values[static_cast<TiffTag>(number_in(bytes_at(at, 2)))] =
          bytes_at(is_inline ? place : number_in(bytes_at(place, word_)), size);
    }
    next_ = number_in(bytes_at(at, word_));
    return values;
  }

  std::uint64_t number_in(ByteView bytes) const {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      number = number << 8 | bytes[is_big_endian() ? i : bytes.size() - 1 - i];
    }
    return number;
  }

  void put(std::uint8_t number, MutableBytes bytes) const {
    (is_big_endian() ? bytes.back() : bytes.front()) = number;
  }

 private:
  // As in libtiff.
  static constexpr std::uint64_t most_entries = 4096;

  bool is_big_endian() const { return file_[0] == 'M'; }
  // None past the end.
  MutableBytes bytes_at(std::uint64_t at, std::size_t size) const {
    return at < file_.size() && size <= file_.size() - at ? file_.subspan(at, size)
                                                          : MutableBytes();
  }

  MutableBytes file_;
  std::size_t word_;
  std::uint64_t next_;
};

}  // namespace

void vet_tiff(const std::string& name, MutableBytes file) {
  // Of each interpretation that is read: two kinds of grey, RGB, a palette, inks and YCbCr.
  const std::map<std::uint64_t, std::uint64_t> colours{{0, 1}, {1, 1}, {2, 3},
                                                       {3, 1}, {5, 4}, {6, 3}};
  constexpr std::uint64_t signed_integers = 2;
  constexpr std::uint8_t unassociated_alpha = 2;
  const auto refuse = [&](const std::string& problem) {
    throw unreadable_picture(name, problem,
                             "save each band as a page of whole numbers, of up to 16 bits");
  };
  TiffDirectories directories(file);
  for (std::size_t page = 0; page <= max_pages && directories.has_next(); ++page) {
    TiffDirectories::Values values = directories.next();
    const auto value_of = [&](TiffTag tag) { return directories.number_in(values[tag]); };
    const auto known = colours.find(value_of(TiffTag::photometric));
    if (known == colours.end()) {
      refuse(
          fmt::format("its colours are not grey, RGB or CMYK, but Lab or the like (TIFF's kind {})",
                      value_of(TiffTag::photometric)));
    }
    if (value_of(TiffTag::sample_format) > signed_integers) {
      refuse("its samples are floating-point numbers, or otherwise not whole");
    }
    const MutableBytes extra = values[TiffTag::extra_samples];
    if (value_of(TiffTag::samples) > known->second + 1) {
      refuse(fmt::format("it has {} bands, and only its colours and one more can be read",
                         value_of(TiffTag::samples)));
    }
    if (value_of(TiffTag::samples) == 2 && value_of(TiffTag::planes) == 2) {
      refuse("ImageMagick garbles two bands in planes of their own");
    }
    if (!extra.empty()) {
      directories.put(unassociated_alpha, extra);
    }
  }
}

}  // namespace counterchain::audit
