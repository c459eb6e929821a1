#include "coordinator/research/audit/picture/netpbm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/base/text.hpp"

namespace counterchain::audit {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";
constexpr std::string_view plain_maximum_mark = "# counterchain plain maximum ";

class NetpbmReader {
 public:
  NetpbmReader(const std::string& name, ByteView file)
      : name_(name), rest_(text_of(file)), limits_(name) {}

  PictureFile read() {
    do {
      const char kind = rest_[1];
      rest_.remove_prefix(2);
      Picture& page = found_.pages.emplace_back(kind == '7' ? pam_header() : short_header(kind));
      limits_.add_page(page.width, page.height);
      require(page.maximum >= 1 && page.maximum <= UINT16_MAX,
              "its maximum is not from 1 to 65535");
      kind <= '3' ? read_text(page, kind == '1') : read_binary(page, kind == '4');
      require(std::ranges::max(page.samples) <= page.maximum, "a sample is above its maximum");
      skip_blanks();
    } while (rest_.size() >= 2 && rest_[0] == 'P' && rest_[1] >= '1' && rest_[1] <= '7');
    return std::move(found_);
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) {
      throw unreadable_picture(name_, problem);
    }
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_comment() {
    std::string_view line = take(rest_.find_first_of("\r\n"));
    if (unsigned maximum = 0; line.starts_with(plain_maximum_mark)) {
      line.remove_prefix(plain_maximum_mark.size());
      std::from_chars(line.begin(), line.end(), maximum);
      found_.plain_maximum = maximum;
    }
  }

  void skip_blanks() {
    while (take(rest_.find_first_not_of(blanks)), rest_.starts_with('#')) {
      skip_comment();
    }
  }

  std::string_view word() {
    skip_blanks();
    require(!rest_.empty(), "it is cut short");
    return take(rest_.find_first_of(blanks));
  }

  unsigned number(std::size_t most_digits = std::string_view::npos) {
    skip_blanks();
    require(!rest_.empty(), "it is cut short");
    const std::string_view digits = rest_.substr(0, most_digits);
    unsigned value = 0;
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value);
    require(problem == std::errc(), "it has something else where a number must be");
    take(end - digits.begin());
    return value;
  }

  Picture short_header(char kind) {
    Picture page{.channels = kind == '3' || kind == '6' ? 3U : 1U};
    page.width = number();
    page.height = number();
    page.maximum = kind == '1' || kind == '4' ? 1 : number();
    return page;
  }

  Picture pam_header() {
    Picture page{.channels = 0, .maximum = 0};
    for (std::string_view field = word(); field != "ENDHDR"; field = word()) {
      if (field == "TUPLTYPE") {
        page.is_cmyk = trimmed(take(rest_.find('\n'))).starts_with("CMYK");
      } else if (field == "MAXVAL") {
        page.maximum = number();
      } else if (field == "DEPTH") {
        page.channels = number();
      } else {
        require(field == "WIDTH" || field == "HEIGHT", "its header is damaged");
        (field == "WIDTH" ? page.width : page.height) = number();
      }
    }
    require(page.is_cmyk ? page.channels == 4 || page.channels == 5
                         : page.channels >= 1 && page.channels <= 4,
            "its channels are not those of grey, RGB or CMYK, with or without alpha");
    return page;
  }

  // In a PBM, 1 is black.
  void read_text(Picture& page, bool is_pbm) {
    const std::size_t count = page.width * page.height * page.channels;
    require(count <= rest_.size(), "it is cut short");
    page.samples.resize(count);
    for (std::uint16_t& sample : page.samples) {
      const unsigned value = is_pbm ? number(1) ^ 1 : number();
      require(value <= page.maximum, "a sample is above its maximum");
      sample = static_cast<std::uint16_t>(value);
    }
  }

  void read_binary(Picture& page, bool is_pbm) {
    if (rest_.starts_with('#')) {
      skip_comment();
    }
    const std::size_t in_a_row = page.width * page.channels;
    const std::size_t row_size =
        is_pbm ? divide_rounding_up(in_a_row, 8) : in_a_row * (page.maximum > UINT8_MAX ? 2 : 1);
    require(rest_.size() > row_size * page.height, "it is cut short");
    take(1);
    page.samples.resize(in_a_row * page.height);
    for (std::uint16_t* row = page.samples.data(); row != page.samples.data() + page.samples.size();
         row += in_a_row) {
      const ByteView bytes = bytes_of(take(row_size));
      for (std::size_t i = 0; i < in_a_row; ++i) {
        if (is_pbm) {
          row[i] = ~bytes[i / 8] >> (7 - i % 8) & 1;
        } else {
          row[i] = static_cast<std::uint16_t>(
              page.maximum > UINT8_MAX ? bytes[2 * i] << 8 | bytes[2 * i + 1] : bytes[i]);
        }
      }
    }
  }

  const std::string& name_;
  std::string_view rest_;
  PictureLimits limits_;
  PictureFile found_;
};

std::string header_of(const Picture& page, std::string_view comment, bool as_pam) {
  if (!as_pam && !page.has_alpha() && !page.is_cmyk) {
    return fmt::format("P{}\n{}{} {}\n{}\n", page.channels == 1 ? 5 : 6, comment, page.width,
                       page.height, page.maximum);
  }
  const char* colours = page.channels > 2 ? "RGB" : "GRAYSCALE";
  return fmt::format("P7\n{}WIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}{}\nENDHDR\n",
                     comment, page.width, page.height, page.channels, page.maximum,
                     page.is_cmyk ? "CMYK" : colours, page.has_alpha() ? "_ALPHA" : "");
}

void append_pbm(Bytes& file, const Picture& page) {
  append(file, bytes_of(fmt::format("P4\n{} {}\n", page.width, page.height)));
  for (std::size_t at = 0; at < page.samples.size(); ++at) {
    const std::size_t bit = at % page.width % 8;
    if (bit == 0) {
      file.push_back(0);
    }
    file.back() |= static_cast<std::uint8_t>(page.samples[at] == 0 ? 0x80 >> bit : 0);
  }
}

}  // namespace

PictureFile read_netpbm(const std::string& name, ByteView file) {
  return NetpbmReader(name, file).read();
}

Bytes write_netpbm(const PictureFile& picture, bool as_pam) {
  const std::string comment =
      picture.plain_maximum ? fmt::format("{}{}\n", plain_maximum_mark, *picture.plain_maximum)
                            : "";
  Bytes file;
  for (const Picture& page : picture.pages) {
    if (!as_pam && page.maximum == 1 && page.channels == 1) {
      append_pbm(file, page);
      continue;
    }
    append(file, bytes_of(header_of(page, comment, as_pam)));
    for (const std::uint16_t sample : page.samples) {
      if (page.maximum > UINT8_MAX) {
        file.push_back(static_cast<std::uint8_t>(sample >> 8));
      }
      file.push_back(static_cast<std::uint8_t>(sample));
    }
  }
  return file;
}

}  // namespace counterchain::audit
