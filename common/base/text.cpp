#include "common/base/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <utf8.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "common/base/file.hpp"
#include "common/base/host.hpp"
#include "common/base/letters.hpp"

namespace counterchain {
namespace {

Error not_utf8(const std::string& name) {
  std::error_code ignored;
  const std::string file = std::filesystem::is_regular_file(name, ignored) ? name : "FILE";
  return {Failure::usage, name + " is not UTF-8 text",
          fmt::format("convert it with `(umask 077; iconv -f UTF-16 -t UTF-8 < {} > {})`; in place "
                      "of UTF-16, write UTF-16LE or UTF-16BE if it has no byte-order mark, or its "
                      "code page, such as WINDOWS-1252",
                      quoted_for_shell(file), quoted_for_shell(file + ".utf8"))};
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

Secret normalize_text(ByteView raw, const std::string& name) {
  // Zeros are valid UTF-8, but no text has any. UTF-16 has one beside every ASCII character.
  if (!is_utf8(raw) || std::ranges::count(raw, 0) != 0) {
    throw not_utf8(name);
  }
  Secret text(raw.size());
  std::size_t kept = 0;
  bool after_return = false;
  for (const std::uint8_t byte : raw.subspan(utf8::starts_with_bom(text_of(raw)) ? 3 : 0)) {
    if (!after_return || byte != '\n') {
      text.writable()[kept++] = byte == '\r' ? '\n' : byte;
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

bool is_utf8(ByteView bytes) { return utf8::is_valid(text_of(bytes)); }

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

// Within quotes, csh still reads ! and fish a backslash.
std::string quoted_for_shell(std::string_view word) {
  std::string quoted = "'";
  for (const char letter : word) {
    const bool is_special = letter == '\'' || letter == '!' || letter == '\\';
    quoted += is_special ? fmt::format("'\\{}'", letter) : std::string(1, letter);
  }
  return quoted + "'";
}

}  // namespace counterchain
