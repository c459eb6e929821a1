#pragma once

#include <string>
#include <vector>

#include "common/base/secret.hpp"

namespace counterchain {

inline constexpr std::size_t max_text_file_size = mebibyte;

// Drops a byte-order mark, and makes each line end LF. Throws for what is not UTF-8 text.
Secret normalize_text(ByteView raw, const std::string& name);

// As the name of a text file, "-" does, unless there is a file of that name.
bool means_stdin(const std::string& path);
// Reads a file that a user wrote, which may be a pipe. It may hold a key.
Secret read_small_file(const std::string& path);
// That, normalized.
Secret read_text_file(const std::string& path);

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

struct TextLine {
  std::size_t number;
  std::string_view text;
  std::string_view with_comment;

  // From its `#` on, or nothing.
  std::string_view comment() const { return trimmed(with_comment.substr(text.size())); }
};

// The lines that say something, trimmed. A `#` that starts a word starts a comment.
std::vector<TextLine> content_lines(const Secret& text);

bool is_utf8(ByteView bytes);

// A name or word from the command line, without the key that may have been put there by mistake.
std::string without_keys(std::string_view text);

// Text from a file or a peer, made safe to show on a terminal.
std::string printable(std::string_view text);

// As one word to any shell.
std::string quoted_for_shell(std::string_view word);

}  // namespace counterchain
