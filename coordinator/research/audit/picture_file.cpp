// Reads a picture's file, through ImageMagick's `convert`.

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <sstream>

#include "common/base/child.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/program/signals.hpp"
#include "coordinator/io/input.hpp"
#include "coordinator/research/audit/picture.hpp"
#include "coordinator/research/report/directory.hpp"

namespace counterchain::audit {
namespace {

constexpr std::size_t max_picture_pixels = 25'000'000;

struct PictureFormat {
  // As ImageMagick calls it.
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

std::string_view format_by_signature(ByteView file, bool sure) {
  const std::string head = to_hex(file.first(std::min<std::size_t>(file.size(), 32)));
  const auto has = [&](std::string_view signature) {
    return fnmatch(fmt::format("{}*", signature).c_str(), head.c_str(), FNM_EXTMATCH) == 0;
  };
  const auto* found = std::ranges::find_if(picture_formats, has, &PictureFormat::signature);
  const bool known = found != std::end(picture_formats) && (!sure || has(found->sure_signature));
  return known ? found->name : "";
}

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

// A later rule wins. The sides are free because we check them, and Debian's 16,000 is too few.
constexpr std::string_view magick_policy = R"(<policymap>
  <policy domain="delegate" rights="none" pattern="*"/>
  <policy domain="filter" rights="none" pattern="*"/>
  <policy domain="path" rights="none" pattern="*"/>
  <policy domain="path" rights="read" pattern="{{picture,*/picture}}"/>
  <policy domain="path" rights="write" pattern="-"/>
  <policy domain="coder" rights="none" pattern="*"/>
  <policy domain="coder" rights="read" pattern="{}"/>
  <policy domain="coder" rights="write" pattern="{{INFO,RGB}}"/>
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
  Magick(std::string name, Bytes file)
      : name_(std::move(name)), format_(format_by_signature(file, false)) {
    if (format_.empty()) {
      throw unreadable("its header is damaged or of an unknown format");
    }
    if (format_ == "BMP") {
      // Its stated length is often wrong, and says nothing of its pixels.
      const auto size = static_cast<std::uint32_t>(file.size());
      std::memcpy(&file[2], &size, sizeof size);
    } else if (format_ == "PNM" && file[1] <= '3') {
      // Version 6 misses a text's last number unless something follows it.
      file.push_back('\n');
    } else if (format_ == "TGA" && file[2] % 8 == 3 && file[16] != 8) {
      throw unreadable("ImageMagick garbles a grey TGA with transparency", "save it as a PNG");
    }
    {
      const SignalsHeld held;
      directory_ = make_private_directory();
      directory_cleanup_ = Cleanup::remove(program_cleanups(), directory_);
    }
    put("policy.xml", bytes_of(fmt::format(magick_policy, format_)));
    put("picture", file);
  }

  std::string_view format() const { return format_; }

  Error unreadable(
      std::string_view problem,
      const char* hint =
          "use a whole PNG, JPEG, TIFF, BMP, GIF, WebP, JPEG 2000, PGM or PPM file") const {
    return {Failure::usage,
            fmt::format("cannot read {} as a picture: {}", name_, printable(problem)), hint};
  }

  // What it prints, for those pages or frames.
  std::string run(std::string_view before, std::string_view pages, std::string_view after) const {
    const std::string words = fmt::format("{} {}:picture[{}] {}", before, format_, pages, after);
    const File nothing = File::open("/dev/null", O_RDONLY);
    const File output = memory_file("ImageMagick's output");
    const File errors = memory_file("ImageMagick's errors");
    const std::optional<pid_t> child =
        start_child({"/bin/sh", "-c", magick_launcher, "sh", words},
                    {nothing.descriptor(), output.descriptor(), errors.descriptor(), directory_});
    if (!child) {
      throw_system_error("cannot start ImageMagick");
    }
    const Cleanup end_child = end_child_later(program_cleanups(), *child);
    const int status = wait_for_child(*child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == not_found_status) {
      throw Error(Failure::io,
                  fmt::format("cannot read {}: ImageMagick's convert is not on the PATH", name_),
                  "install ImageMagick, as with `sudo apt-get install imagemagick`");
    }
    const std::string problem = first_complaint(report::content_of(errors));
    if (status != 0 || !problem.empty()) {
      throw unreadable(problem.empty() ? "ImageMagick failed, or ran out of time or memory"
                                       : problem);
    }
    return report::content_of(output);
  }

 private:
  void put(const char* name, ByteView content) {
    const std::string path = directory_ + "/" + name;
    file_cleanups_.push_back(Cleanup::remove(program_cleanups(), path));
    const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), path);
    if (file.descriptor() < 0) {
      throw_system_error("cannot create " + path);
    }
    file.write(content);
  }

  std::string name_;
  std::string_view format_;
  std::string directory_;
  Cleanup directory_cleanup_;
  std::vector<Cleanup> file_cleanups_;
};

// What a file's header says.
struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;
  unsigned depth = 0;
  std::string alpha;
  // Zero if there is no second page.
  std::size_t second_width = 0;
};

Shape shape_in(const Magick& magick) {
  // A PSD's later pages are the layers of its first. A GIF's first frame may cover only part of its
  // screen.
  const std::string printed =
      magick.run("-ping", magick.format() == "PSD" ? "0" : "0-1",
                 magick.format() == "GIF" ? R"(-format %W\n%H\n%z\n%A\n INFO:-)"
                                          : R"(-format %w\n%h\n%z\n%A\n INFO:-)");
  Shape shape;
  std::istringstream(printed) >> shape.width >> shape.height >> shape.depth >> shape.alpha >>
      shape.second_width;
  return shape;
}

Picture colours_in(const Magick& magick, const Shape& shape) {
  // The samples are wanted as stored, whatever gamma a PNG declares, and the rows from the top.
  const std::string wide =
      magick.run("", "0",
                 fmt::format("-alpha off {} {} {} -depth 16 -endian MSB RGB:-",
                             magick.format() == "PNG" ? "-set colorspace sRGB" : "",
                             magick.format() == "GIF" ? "-coalesce" : "",
                             magick.format() == "TGA" ? "-auto-orient" : ""));
  Picture picture{shape.width, shape.height, 3};
  if (wide.size() != 2 * picture.samples.size()) {
    throw magick.unreadable("its pixels do not match its header");
  }
  // A sample that was widened from 8 bits has two equal bytes.
  bool loses_bits = shape.depth > 16;
  bool is_grey = true;
  for (std::size_t i = 0; i < picture.samples.size(); ++i) {
    picture.samples[i] = static_cast<std::uint8_t>(wide[2 * i]);
    loses_bits |= shape.depth > 8 && wide[2 * i + 1] != wide[2 * i];
    is_grey &= i % 3 == 0 || wide[2 * i] == wide[2 * i - 2];
  }
  if (loses_bits) {
    throw magick.unreadable(
        fmt::format("its samples have {} bits, and only 8 can be measured", shape.depth),
        "save it with 8 bits, or give its bare samples to `analyze`");
  }
  return is_grey ? picture.channel(0) : std::move(picture);
}

void refuse_further_parts(const Magick& magick, const Shape& shape, const std::string& path) {
  const auto refuse = [&](std::string_view part, const char* hint) {
    throw Error(Failure::usage,
                fmt::format("{} has {}, which would not be measured", printable(path), part), hint);
  };
  if (shape.second_width != 0) {
    refuse("further pages or frames",
           "measure each alone; `convert FILE +adjoin page-%d.png` parts them");
  }
  // Versions 6 and 7 say differently that there is none.
  if (shape.alpha != "False" && shape.alpha != "Undefined" &&
      trimmed(magick.run("", "0", "-alpha extract -format %k INFO:-")) != "1") {
    refuse("an alpha channel that varies",
           "measure each part alone; `convert FILE -alpha off colours.png` and `convert FILE "
           "-alpha extract alpha.png` make them");
  }
}

}  // namespace

std::string_view picture_format_of(ByteView head) { return format_by_signature(head, true); }

Picture load_picture(const std::string& path, Purpose purpose) {
  const auto input = open_input(path);
  const Magick magick(input->name(), read_whole(*input));
  const Shape shape = shape_in(magick);
  const std::string size = fmt::format("{} by {} pixels", shape.width, shape.height);
  if (shape.width > max_picture_pixels || shape.width * shape.height > max_picture_pixels) {
    throw too_large(fmt::format("{} has {}, and the limit is {} million", input->name(), size,
                                max_picture_pixels / 1'000'000));
  }
  const std::size_t least_side = purpose == Purpose::audit ? least_picture_side : 1;
  if (std::min(shape.width, shape.height) < least_side) {
    throw Error(Failure::usage, fmt::format("{} has only {}", input->name(), size),
                fmt::format("use a picture of at least {0} by {0}", least_side));
  }
  Picture picture = colours_in(magick, shape);
  if (purpose == Purpose::analysis) {
    refuse_further_parts(magick, shape, path);
  }
  return picture;
}

}  // namespace counterchain::audit
