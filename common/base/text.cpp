#include "common/base/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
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
const char* utf16_encoding_of(ByteView raw) {
  if (starts_with(raw, "\xff\xfe")) {
    return "UTF-16LE";
  }
  if (starts_with(raw, "\xfe\xff")) {
    return "UTF-16BE";
  }
  std::ptrdiff_t odd_less_even = 0;
  for (std::size_t i = 0; i + 1 < raw.size(); i += 2) {
    odd_less_even += static_cast<int>(raw[i + 1] == 0) - static_cast<int>(raw[i] == 0);
  }
  if (odd_less_even == 0) {
    return nullptr;
  }
  return odd_less_even > 0 ? "UTF-16LE" : "UTF-16BE";
}

Error not_text(const std::string& name) {
  return {Failure::usage, name + " is not a text file", "save it as UTF-8 or UTF-16"};
}

std::optional<Secret> to_utf8(ByteView raw, const char* encoding, const std::string& name) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw_system_error("cannot read " + name + " as " + encoding, Failure::usage);
  }
  Secret source(raw);
  Secret converted(2 * raw.size());
  auto* in = reinterpret_cast<char*>(source.writable().data());
  auto* out = reinterpret_cast<char*>(converted.writable().data());
  std::size_t in_left = source.size();
  std::size_t out_left = converted.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    return std::nullopt;
  }
  return Secret(converted.view().first(converted.size() - out_left));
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
  return utf16_encoding_of(raw) != nullptr && !starts_with(raw, "\xff\xfe") &&
         !starts_with(raw, "\xfe\xff");
}

Secret normalize_text(ByteView raw, const std::string& name) {
  const char* encoding = utf16_encoding_of(raw);
  std::optional<Secret> decoded = encoding ? to_utf8(raw, encoding, name) : Secret(raw);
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
  return bytes.empty() || to_utf8(bytes, "UTF-8", "text").has_value();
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
