#include "coordinator/research/audit/picture/magick.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <sstream>

#include "common/base/child.hpp"
#include "common/base/private_directory.hpp"
#include "common/base/text.hpp"
#include "common/program/signals.hpp"
#include "coordinator/research/audit/picture/netpbm.hpp"
#include "coordinator/research/audit/picture/tiff_tags.hpp"
#include "coordinator/research/report/directory.hpp"

namespace counterchain::audit {
namespace {

// A later rule wins. The sides are free because we check them, and Debian's 16,000 is too few.
constexpr std::string_view magick_policy = R"(<policymap>
  <policy domain="delegate" rights="none" pattern="*"/>
  <policy domain="filter" rights="none" pattern="*"/>
  <policy domain="path" rights="none" pattern="*"/>
  <policy domain="path" rights="read" pattern="{{picture,*/picture}}"/>
  <policy domain="path" rights="write" pattern="-"/>
  <policy domain="path" rights="read|write" pattern="{{result,*/result}}"/>
  <policy domain="coder" rights="none" pattern="*"/>
  <policy domain="coder" rights="read" pattern="{}"/>
  <policy domain="coder" rights="write" pattern="{{{}}}"/>
  <policy domain="resource" name="width" value="2GP"/>
  <policy domain="resource" name="height" value="2GP"/>
  <policy domain="resource" name="memory" value="2GiB"/>
  <policy domain="resource" name="map" value="0"/>
  <policy domain="resource" name="disk" value="0"/>
  <policy domain="resource" name="thread" value="1"/>
</policymap>
)";

// The policy does not bind the libraries that ImageMagick calls, and these limits do. $1 holds only
// our own words.
constexpr const char* magick_launcher =
    "ulimit -c 0; ulimit -t 60; ulimit -v 4194304; set -f; MAGICK_CONFIGURE_PATH=. exec convert $1";
constexpr int not_found_status = 127;

File memory_file(const char* name) {
  File file(memfd_create(name, MFD_CLOEXEC), name);
  if (file.descriptor() < 0) {
    throw_system_error("cannot start ImageMagick");
  }
  return file;
}

// From the first line like "convert: WORDS `FILE' @ error/SOURCE" that tells of damage.
std::string first_complaint(std::string_view errors) {
  // Most warnings are of metadata, but libjpeg and libtiff also only warn as they make up pixels.
  constexpr std::string_view marks[]{" @ error/", "Premature end", "Corrupt JPEG data", "Decode"};
  for (const std::string_view line : split(errors, '\n')) {
    // libtiff's LZW decoder says this of sound files.
    if (line.find("Old-style") == std::string_view::npos &&
        std::ranges::any_of(marks,
                            [&](auto mark) { return line.find(mark) != std::string_view::npos; })) {
      const std::string_view words = line.substr(line.find(' ') + 1);
      return words.starts_with("no images defined")
                 ? "it is damaged"
                 : std::string(words.substr(0, std::min(words.find(" `"), words.find(" @"))));
    }
  }
  return {};
}

// ImageMagick finds meanings in a file's name and would choose a coder by its content, so it gets a
// copy in a private directory, and is told the format.
class Magick {
 public:
  // `results` are the formats that it may write, with commas between them.
  Magick(std::string name, std::string_view format, ByteView file, std::string_view results)
      : name_(std::move(name)), format_(format) {
    directory_.create("policy.xml")
        .write(bytes_of(
            fmt::format(magick_policy, format_ == "PAM" ? "{PAM,PNM}" : format_, results)));
    directory_.create("picture").write(file);
  }

  std::string_view format() const { return format_; }

  Error unreadable(std::string_view problem, std::string_view hint = usual_formats) const {
    return unreadable_picture(name_, problem, hint);
  }

  // What it prints, for every page or frame.
  std::string run(std::string_view before, std::string_view after) const {
    // A PSD's later pages are the layers of its first.
    const std::string pages = format_ == "PSD" ? "0" : fmt::format("0-{}", max_pages);
    const std::string words = fmt::format("{} {}:picture[{}] {}", before, format_, pages, after);
    const File nothing = File::open("/dev/null", O_RDONLY);
    const File output = memory_file("ImageMagick's output");
    const File errors = memory_file("ImageMagick's errors");
    const std::optional<pid_t> child = start_child(
        {"/bin/sh", "-c", magick_launcher, "sh", words},
        {nothing.descriptor(), output.descriptor(), errors.descriptor(), directory_.path()});
    if (!child) {
      throw_system_error("cannot start ImageMagick");
    }
    const Cleanup end_child = end_child_later(program_cleanups(), *child);
    const int status = wait_for_child(*child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == not_found_status) {
      throw Error(Failure::io,
                  fmt::format("{} needs ImageMagick's convert, which is not on the PATH", name_),
                  "install ImageMagick, as with `sudo apt-get install imagemagick`");
    }
    const std::string problem = first_complaint(report::content_of(errors));
    if (status != 0 || !problem.empty()) {
      throw unreadable(problem.empty() ? "ImageMagick failed, or ran out of time or memory"
                                       : problem);
    }
    return report::content_of(output);
  }

  // It would write these formats to a temporary file of its own first, which the policy forbids.
  Bytes converted(std::string_view form, std::string_view format) {
    const std::string result = directory_.create("result").name();
    run("", fmt::format("{} {}:result", form, format));
    return copy_of(bytes_of(report::content_of(File::open(result, O_RDONLY))));
  }

 private:
  std::string name_;
  std::string_view format_;
  PrivateDirectory directory_{program_cleanups()};
};

// Its frames may cover only part of its screen.
bool has_frames(const Magick& magick) {
  return magick.format() == "GIF" || magick.format() == "WEBP";
}

// From the headers alone, before anything is decoded.
void check_size(const Magick& magick, PictureLimits limits) {
  std::istringstream printed(magick.run(
      "-ping", has_frames(magick) ? R"(-format %W\n%H\n INFO:-)" : R"(-format %w\n%h\n INFO:-)"));
  for (std::uint64_t width = 0, height = 0; printed >> width >> height;) {
    limits.add_page(width, height);
  }
}

struct Shape {
  // Without any samples.
  Picture page;
  bool has_palette = false;
};

// It decodes the file, since the header does not show whether a TIFF has alpha.
std::vector<Shape> shapes_in(const Magick& magick, PictureLimits limits) {
  std::istringstream printed(
      magick.run("", fmt::format(R"({} -format %w\n%h\n%z\n%A\n%[colorspace]\n%r\n INFO:-)",
                                 has_frames(magick) ? "-coalesce" : "")));
  std::vector<Shape> shapes;
  Picture page;
  unsigned depth = 0;
  for (std::string alpha, colours, storage;
       std::getline(printed >> page.width >> page.height >> depth >> alpha >> colours >> std::ws,
                    storage);) {
    limits.add_page(page.width, page.height);
    if (depth < 1 || depth > 16) {
      throw magick.unreadable(
          fmt::format("its samples have {} bits, and up to 16 can be read", depth),
          "save it with 16 bits, or give its bare samples to `analyze`");
    }
    page.is_cmyk = colours == "CMYK";
    if (!shapes.empty() && page.is_cmyk != shapes.front().page.is_cmyk) {
      throw magick.unreadable("only some of its pages are in CMYK", "save each page as a file");
    }
    page.channels = page.is_cmyk ? 4 : 3;
    page.channels = colours.ends_with("Gray") ? 1 : page.channels;
    // Versions 6 and 7 say differently that there is no alpha.
    page.channels += alpha == "False" || alpha == "Undefined" ? 0 : 1;
    page.maximum = (1U << depth) - 1;
    shapes.push_back(
        {page, magick.format() == "GIF" || (storage.starts_with("Pseudo") && page.channels > 2)});
  }
  if (shapes.empty()) {
    throw magick.unreadable("it has no pixels");
  }
  return shapes;
}

// A BMP or a GIF can hold grey only as a palette. Some programs widen a TIFF's with zeros.
void settle_palette(Picture& page) {
  if (page.maximum == UINT16_MAX &&
      std::ranges::all_of(page.samples, [](unsigned sample) { return sample % 256 == 0; })) {
    page.maximum = UINT8_MAX;
    for (std::uint16_t& sample : page.samples) {
      sample /= 256;
    }
  } else if (fits_eight_bits(page)) {
    narrow_to_eight_bits(page);
  }
  if (telling_channels(page).front() == "grey") {
    page =
        page.with_channels(page.has_alpha() ? ChannelNames{"grey", "alpha"} : ChannelNames{"grey"});
  }
}

// Takes the front of `wide`, which has 16 bits for each colour and for alpha.
void fill_page(Picture& page, bool has_palette, ByteView& wide) {
  const std::size_t stride = page.is_cmyk ? 5 : 4;
  const std::size_t colours = page.channels - (page.has_alpha() ? 1 : 0);
  page.samples.resize(page.width * page.height * page.channels);
  for (std::size_t at = 0; at < page.samples.size(); wide = wide.subspan(2 * stride)) {
    for (std::size_t channel = 0; channel < page.channels; ++channel) {
      const std::size_t from = 2 * (channel < colours ? channel : stride - 1);
      page.samples[at++] = static_cast<std::uint16_t>(wide[from] << 8 | wide[from + 1]);
    }
  }
  const auto narrowed = [&](std::uint32_t sample) {
    return static_cast<std::uint16_t>((sample * page.maximum + UINT16_MAX / 2) / UINT16_MAX);
  };
  // A header's depth may be that of an index, into a palette that has more.
  const auto is_exact = [&](std::uint32_t sample) {
    return std::abs(static_cast<double>(narrowed(sample)) * UINT16_MAX / page.maximum - sample) <=
           1;
  };
  for (const unsigned wider : {UINT8_MAX, has_palette ? UINT16_MAX : UINT8_MAX}) {
    if (page.maximum < wider && !std::ranges::all_of(page.samples, is_exact)) {
      page.maximum = wider;
    }
  }
  std::ranges::transform(page.samples, page.samples.begin(), narrowed);
}

// ImageMagick would give it three channels, or as few bits as its shades happen to need.
Bytes grey_bmp(const Picture& page) {
  constexpr std::size_t header_size = 54;
  const std::size_t shades = page.maximum + 1;
  const std::size_t row_size = 4 * divide_rounding_up(page.width * page.bits(), 32);
  const std::size_t start = header_size + 4 * shades;
  Bytes file = copy_of(bytes_of("BM"));
  const auto add_word = [&](std::size_t word) {
    const auto narrow = static_cast<std::uint32_t>(word);
    append(file, {reinterpret_cast<const std::uint8_t*>(&narrow), sizeof narrow});
  };
  // The file's header, and a BITMAPINFOHEADER with one plane and no compression.
  for (const std::size_t word : std::initializer_list<std::size_t>{
           start + row_size * page.height, 0, start, 40, page.width, page.height,
           page.bits() << 16 | 1, 0, row_size * page.height, 0, 0, shades, 0}) {
    add_word(word);
  }
  for (std::size_t shade = 0; shade < shades; ++shade) {
    add_word(0x010101 * (shade * UINT8_MAX / page.maximum));
  }
  for (std::size_t y = page.height; y-- > 0;) {
    const auto first = page.samples.begin() + static_cast<std::ptrdiff_t>(page.index(0, y));
    const Picture row{
        page.width, 1, 1, {first, first + static_cast<std::ptrdiff_t>(page.width)}, page.maximum};
    Bytes bytes = packed({&row, 1});
    bytes.resize(row_size);
    append(file, bytes);
  }
  return file;
}

}  // namespace

Pages read_with_magick(const std::string& name, std::string_view format, Bytes file) {
  if (format == "BMP") {
    // Its stated length is often wrong, and says nothing of its pixels.
    const auto size = static_cast<std::uint32_t>(file.size());
    std::memcpy(&file[2], &size, sizeof size);
  } else if (format == "TGA" && file[2] % 8 == 3 && file[16] != 8) {
    throw unreadable_picture(name, "ImageMagick garbles a grey TGA with transparency",
                             "save it as a PNG");
  } else if (format == "TIFF") {
    vet_tiff(name, file);
  }
  const Magick magick(name, format, file, "INFO,RGBA,CMYKA");
  check_size(magick, PictureLimits(name));
  std::vector<Shape> shapes = shapes_in(magick, PictureLimits(name));
  // It calls 1, 2 and 4 bits of grey 8. The header has the depth, and then 0 for grey.
  if (format == "PNG" && file[25] == 0) {
    shapes.front().page.maximum = (1U << file[24]) - 1;
  }
  const bool is_cmyk = shapes.front().page.is_cmyk;
  // The samples are wanted as stored, whatever gamma a PNG declares, and the rows from the top.
  const std::string printed = magick.run(
      "", fmt::format("{} {} {} -depth 16 -endian MSB {}:-",
                      format == "PNG" ? "-set colorspace sRGB" : "",
                      has_frames(magick) ? "-coalesce" : "", format == "TGA" ? "-auto-orient" : "",
                      is_cmyk ? "CMYKA" : "RGBA"));
  std::size_t expected = 0;
  for (const Shape& shape : shapes) {
    expected += shape.page.width * shape.page.height * (is_cmyk ? 10 : 8);
  }
  if (printed.size() != expected) {
    throw magick.unreadable("its pixels do not match its header");
  }
  ByteView wide = bytes_of(printed);
  Pages pages;
  for (auto& [page, has_palette] : shapes) {
    fill_page(page, has_palette, wide);
    if (has_palette) {
      settle_palette(page);
    }
    pages.push_back(std::move(page));
  }
  return pages;
}

Bytes write_with_magick(const Pages& pages, std::string_view format) {
  const Picture& first = pages.front();
  const bool is_grey = first.channels <= 2;
  const unsigned bits = first.bits();
  if (format != "TIFF" && (pages.size() > 1 || first.is_cmyk || !std::has_single_bit(bits) ||
                           (bits < 8 && first.channels > 1))) {
    return {};
  }
  if (format == "BMP" && first.channels == 1 && bits <= 8 && bits != 2) {
    return grey_bmp(first);
  }
  // Or else it picks the smallest form that the samples happen to fit.
  std::string form = fmt::format("-strip -depth {} ", bits);
  if (format == "PNG") {
    form += fmt::format("-quality 10 -define png:bit-depth={} -define png:color-type={}", bits,
                        (is_grey ? 0 : 2) + (first.has_alpha() ? 4 : 0));
  } else {
    const char* colours = is_grey ? "Grayscale" : "TrueColor";
    form += fmt::format("-compress none -type {}{}", first.is_cmyk ? "ColorSeparation" : colours,
                        first.has_alpha() ? "Alpha" : "");
  }
  return Magick("the result", "PAM", write_netpbm({pages}, true), format).converted(form, format);
}

}  // namespace counterchain::audit
