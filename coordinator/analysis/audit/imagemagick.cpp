#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "common/base/child.hpp"
#include "common/base/file.hpp"
#include "common/base/text.hpp"
#include "common/program/signals.hpp"
#include "coordinator/analysis/audit/decoders.hpp"
#include "coordinator/analysis/audit/picture_format.hpp"

namespace counterchain::audit {
namespace {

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

// The policy does not bind the libraries that ImageMagick calls, and these limits do.
constexpr const char* magick_launcher =
    R"(ulimit -c 0; ulimit -t 60; ulimit -v 4194304; MAGICK_CONFIGURE_PATH=. exec convert "$@")";
constexpr int not_found_status = 127;

File memory_file(const char* name) {
  File file(memfd_create(name, MFD_CLOEXEC), name);
  if (file.descriptor() < 0) {
    throw_system_error("cannot start ImageMagick");
  }
  return file;
}

Bytes contents_of(const File& file) {
  Bytes bytes(file.stamp().size);
  file.read(bytes, 0);
  return bytes;
}

// From the first line like "convert: WORDS `FILE' @ error/SOURCE" that has any of the marks.
std::string first_complaint(std::string_view errors,
                            std::initializer_list<std::string_view> marks) {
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
  Magick(ByteView file, std::string_view format) : format_(format) {
    {
      const SignalsHeld held;
      directory_ = make_private_directory();
      directory_cleanup_ = Cleanup::remove(program_cleanups(), directory_);
    }
    put("policy.xml", bytes_of(fmt::format(magick_policy, format)));
    // Version 6 misses a text PGM's last number unless something follows it.
    const bool is_text = format == "PNM" && file[1] <= '3';
    put("picture", file, is_text ? "\n" : "");
  }

  // What it prints, for those pages or frames. Nothing if it fails, and `problem` says why.
  std::optional<Bytes> run(std::string_view before, std::string_view pages,
                           std::string_view after) {
    std::vector<std::string> words{"/bin/sh", "-c", magick_launcher, "sh"};
    const std::string line = fmt::format("{} {}:picture[{}] {}", before, format_, pages, after);
    for (const std::string_view word : split(line, ' ')) {
      if (!word.empty()) {
        words.emplace_back(word);
      }
    }
    const File nothing = File::open("/dev/null", O_RDONLY);
    const File output = memory_file("ImageMagick's output");
    const File errors = memory_file("ImageMagick's errors");
    const std::optional<pid_t> child = start_child(
        words, {nothing.descriptor(), output.descriptor(), errors.descriptor(), directory_});
    if (!child) {
      throw_system_error("cannot start ImageMagick");
    }
    const Cleanup end_child = end_child_later(program_cleanups(), *child);
    const int status = wait_for_child(*child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == not_found_status) {
      problem = no_imagemagick;
      return std::nullopt;
    }
    // Most warnings are of metadata, but libjpeg and libtiff also only warn as they make up pixels.
    const Bytes complaints = contents_of(errors);
    problem = first_complaint(text_of(complaints),
                              {" @ error/", "Premature end", "Corrupt JPEG data", "Decode"});
    if (status != 0 && problem.empty()) {
      problem = "ImageMagick failed, or ran out of time or memory";
    }
    return problem.empty() ? std::optional(contents_of(output)) : std::nullopt;
  }

  std::string problem;

 private:
  void put(const char* name, ByteView content, std::string_view end = {}) {
    const std::string path = directory_ + "/" + name;
    file_cleanups_.push_back(Cleanup::remove(program_cleanups(), path));
    const File file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), path);
    if (file.descriptor() < 0) {
      throw_system_error("cannot create " + path);
    }
    file.write(content);
    file.write(bytes_of(end));
  }

  std::string_view format_;
  std::string directory_;
  Cleanup directory_cleanup_;
  std::vector<Cleanup> file_cleanups_;
};

}  // namespace

std::optional<Decoded> decode_with_imagemagick(ByteView file, const SizeCheck& check_size) {
  const PictureFormat* format = picture_format_of(file);
  const std::string_view name = format == nullptr ? "" : format->name;
  // It has no PIC, garbles a grey TGA with transparency, and loses an HDR's darkest shades.
  if (name.empty() || name == "PIC" || name == "TGA" || name == "HDR") {
    return std::nullopt;
  }
  // A BMP's stated length is often wrong, and says nothing of its pixels.
  Bytes mended;
  if (name == "BMP") {
    mended = copy_of(file);
    for (std::size_t i = 0; i < 4; ++i) {
      mended[2 + i] = static_cast<std::uint8_t>(file.size() >> 8 * i);
    }
    file = mended;
  }
  Magick magick(file, name);
  // A GIF's first frame may cover only part of its screen.
  const bool is_gif = name == "GIF";
  // A PSD's later pages are the layers of its first.
  const auto shape =
      magick.run("-ping", name == "PSD" ? "0" : "0-1",
                 fmt::format(R"(-format {}\n%z\n%A\n INFO:-)", is_gif ? "%W\\n%H" : "%w\\n%h"));
  if (!shape) {
    return Decoded{.problem = magick.problem};
  }
  std::size_t width = 0;
  std::size_t height = 0;
  unsigned depth = 0;
  std::string alpha;
  std::size_t second_width = 0;
  std::istringstream(std::string(text_of(*shape))) >> width >> height >> depth >> alpha >>
      second_width;
  check_size(width, height);
  // For grey or a palette, version 6 takes time as the square of the height.
  if (height > 65'535 && name == "TIFF") {
    return Decoded{.problem = "a TIFF may have at most 65,535 rows"};
  }
  if (height > 65'535 && (name == "PNG" || name == "BMP")) {
    return std::nullopt;
  }

  // The samples are wanted as stored, whatever gamma a PNG declares.
  const auto wide = magick.run(
      "", "0",
      fmt::format("-alpha off {} {} -depth 16 -endian MSB RGB:-",
                  name == "PNG" ? "-set colorspace sRGB" : "", is_gif ? "-coalesce" : ""));
  if (!wide) {
    return Decoded{.problem = magick.problem};
  }
  Picture picture{width, height, 3};
  if (wide->size() != 2 * picture.samples.size()) {
    return Decoded{.problem = "its pixels do not match its header"};
  }
  // A sample that was widened from 8 bits has two equal bytes.
  bool loses_bits = depth > 16;
  for (std::size_t i = 0; i < picture.samples.size(); ++i) {
    picture.samples[i] = (*wide)[2 * i];
    loses_bits |= depth > 8 && (*wide)[2 * i + 1] != picture.samples[i];
  }
  if (loses_bits) {
    return Decoded{
        .problem = fmt::format("its samples have {} bits, and only 8 can be measured", depth),
        .hint = "save it with 8 bits, or give its bare samples to `analyze`"};
  }
  picture.left_out.pages = second_width != 0;
  // As versions 6 and 7 say that there is none.
  if (alpha != "False" && alpha != "Undefined") {
    const auto shades = magick.run("", "0", "-alpha extract -format %k INFO:-");
    if (!shades) {
      return Decoded{.problem = magick.problem};
    }
    picture.left_out.alpha = trimmed(text_of(*shades)) != "1";
  }
  return Decoded{std::move(picture)};
}

}  // namespace counterchain::audit
