#include "coordinator/engine/passphrase.hpp"

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/key_text.hpp"
#include "common/base/text.hpp"

namespace counterchain {
namespace {

bool is_control(std::uint8_t byte) {
  return (byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7f;
}

Secret first_line(const Secret& text, const std::string& where, Direction direction,
                  const Caller& caller) {
  const std::string_view all = text_of(text.view());
  const std::string_view line = split(all, '\n').front();
  if (holds_key_text(all)) {
    throw Error(Failure::usage, where + " is from a key file, and would be no secret",
                {"give a key file with {} or {}", Setting{"k"}, Setting{"r"}});
  }
  if (line.empty()) {
    throw Error(Failure::usage, where + " is empty");
  }
  if (direction == Direction::encrypt) {
    if (!is_utf8(text.view()) || std::ranges::any_of(text.view(), is_control)) {
      throw Error(Failure::usage, where + " has control characters, or is not UTF-8 text",
                  {"a passphrase is text; for a random secret, use {}", Subcommand{"keygen"}});
    }
    if (trimmed(line) != line) {
      caller.tell(Notice::warning, where + " starts or ends with a space, which counts");
    }
    if (!trimmed(all.substr(line.size())).empty()) {
      throw Error(
          Failure::usage, where + " has several lines, and must be one",
          {"only the first would count; for a random secret, use {}", Subcommand{"keygen"}});
    }
  }
  return Secret(bytes_of(line));
}

}  // namespace

Secret passphrase_in_text(const Secret& text, Direction direction, const Caller& caller) {
  return first_line(text, "the passphrase", direction, caller);
}

Secret passphrase_in_file(const Secret& content, const std::string& path, Direction direction,
                          const Caller& caller) {
  return first_line(normalize_text(content.view(), path), "the passphrase in " + path, direction,
                    caller);
}

std::function<Secret()> asking_once(std::function<Secret()> ask) {
  if (!ask) {
    return {};
  }
  return [ask = std::move(ask), known = std::make_shared<Secret>()] {
    return known->empty() ? *known = ask() : *known;
  };
}

}  // namespace counterchain
