#include "common/base/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <locale>
#include <optional>
#include <system_error>

#include "common/base/file.hpp"
#include "common/base/letters.hpp"
#include "common/base/limits.hpp"

namespace counterchain {
namespace {

bool starts_with(ByteView bytes, std::string_view prefix) {
  return text_of(bytes).starts_with(prefix);
}

// Text holds no zero bytes, but UTF-16 has one beside every ASCII character.
std::optional<std::endian> utf16_order_of(ByteView raw) {
  if (starts_with(raw, "\xff\xfe")) {
    return std::endian::little;
  }
  if (starts_with(raw, "\xfe\xff")) {
    return std::endian::big;
  }
  std::ptrdiff_t odd_less_even = 0;
  for (std::size_t i = 0; i + 1 < raw.size(); i += 2) {
    odd_less_even += static_cast<int>(raw[i + 1] == 0) - static_cast<int>(raw[i] == 0);
  }
  if (odd_less_even == 0) {
    return std::nullopt;
  }
  return odd_less_even > 0 ? std::endian::little : std::endian::big;
}

Error not_text(const std::string& name) {
  return {Failure::usage, name + " is not a text file", "save it as UTF-8 or UTF-16"};
}

// Not with iconv, whose UTF-16 is a module that the portable programs cannot load.
std::optional<Secret> to_utf8(ByteView raw, std::endian order) {
  Secret source(raw);
  if (order != std::endian::native) {
    swab(raw.data(), source.writable().data(), static_cast<ssize_t>(raw.size()));
  }
  Secret converted(2 * raw.size());
  const auto* in = reinterpret_cast<const char16_t*>(source.view().data());
  const char16_t* const in_end = in + raw.size() / 2;
  auto* const start = reinterpret_cast<char8_t*>(converted.writable().data());
  char8_t* out = start;
  std::mbstate_t state{};
  std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .out(state, in, in_end, in, start, start + converted.size(), out);
  if (in != in_end || raw.size() % 2 != 0) {
    return std::nullopt;
  }
  return Secret(converted.view().first(out - start));
}

std::string_view without_comment(std::string_view line) {
  for (std::size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    const std::string_view before = trimmed(line.substr(0, at));
    if (at == 0 || before.size() != at) {
      return before;
    }
  }
  return line;
}

File open_small_file(const std::string& path) {
  if (means_stdin(path)) {
    return File::duplicate(STDIN_FILENO, "stdin");
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) {
    const int cause = errno;
    const std::string shown = without_keys(path);
    throw Error(
        Failure::usage,
        fmt::format("cannot open {}: {}", printable(shown), std::generic_category().message(cause)),
        shown == path ? limit_behind(cause) : "a file's name is expected here, not the key itself");
  }
  return {descriptor, path};
}

}  // namespace

bool means_stdin(const std::string& path) { return path == "-" && access("-", F_OK) != 0; }

bool encoding_is_guessed(ByteView raw) {
  return utf16_order_of(raw) && !starts_with(raw, "\xff\xfe") && !starts_with(raw, "\xfe\xff");
}

Secret normalize_text(ByteView raw, const std::string& name) {
  const std::optional<std::endian> order = utf16_order_of(raw);
  std::optional<Secret> decoded = order ? to_utf8(raw, *order) : Secret(raw);
  if (!decoded) {
    throw not_text(name);
  }
  Secret& text = *decoded;
  const MutableBytes bytes = text.writable();
  std::size_t kept = 0;
  bool after_return = false;
  for (const std::uint8_t byte : bytes.subspan(starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0)) {
    if (byte == 0) {
      throw not_text(name);
    }
    if (!after_return || byte != '\n') {
      bytes[kept++] = byte == '\r' ? '\n' : byte;
    }
    after_return = byte == '\r';
  }
  return Secret(text.view().first(kept));
}

Secret read_small_file(const std::string& path) {
  const File file = open_small_file(path);
  const struct stat status = file.status();
  if (S_ISDIR(status.st_mode)) {
    throw Error(Failure::usage, path + " is a directory");
  }
  const std::size_t expected = status.st_size > 0 ? status.st_size : max_text_file_size;
  Secret raw(std::min(expected, max_text_file_size) + 1);
  const std::size_t size = file.read(raw.writable());
  if (size > max_text_file_size) {
    throw Error(Failure::usage, path + " is larger than 1 MiB, the limit for a text file");
  }
  return Secret(raw.view().first(size));
}

Secret read_text_file(const std::string& path) {
  return normalize_text(read_small_file(path).view(), path);
}

std::string_view trimmed(std::string_view text) {
  // The last three come with pasted or joined text: no-break and zero-width spaces, and the
  // byte-order mark.
  constexpr std::string_view spaces[] = {" ",  "\t",       "\n",           "\v",
                                         "\f", "\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : spaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<TextLine> content_lines(const Secret& text) {
  std::vector<TextLine> lines;
  std::size_t number = 0;
  for (std::string_view line : split(text_of(text.view()), '\n')) {
    ++number;
    line = trimmed(line);
    if (const std::string_view content = without_comment(line); !content.empty()) {
      lines.push_back({number, content, line});
    }
  }
  return lines;
}

bool is_utf8(ByteView bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-8");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw_system_error("cannot read text", Failure::usage);
  }
  Secret source(bytes);
  Secret copy(bytes.size());
  auto* in = reinterpret_cast<char*>(source.writable().data());
  auto* out = reinterpret_cast<char*>(copy.writable().data());
  std::size_t in_left = bytes.size();
  std::size_t out_left = bytes.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

std::string without_keys(std::string_view text) {
  constexpr std::size_t shortest_key_digits = 16;
  std::string kept;
  while (!text.empty()) {
    const std::size_t digits =
        std::min(text.find_first_not_of("0123456789abcdefABCDEF"), text.size());
    const std::size_t taken = std::max<std::size_t>(digits, 1);
    kept += digits >= shortest_key_digits ? "..." : text.substr(0, taken);
    text.remove_prefix(taken);
  }
  return kept;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 500;
  return plain_text(text.substr(0, longest));
}

}  // namespace counterchain
