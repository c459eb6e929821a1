#include "common/base/key_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace counterchain {

Secret secret_key_in(KeyKind kind, ByteView content, const std::string& path) {
  const Secret text = normalize_text(content, path);
  const std::vector<TextLine> lines = content_lines(text);
  Secret key = key_from_text(kind, lines.empty() ? "" : lines[0].text, path);
  if (lines.size() > 1) {
    throw Error(Failure::usage,
                fmt::format("{} has more after its key, on line {}", path, lines[1].number),
                "keep each secret key in a file of its own");
  }
  return key;
}

Secret read_secret_key_file(KeyKind kind, const std::string& path) {
  return secret_key_in(kind, read_small_file(path).view(), path);
}

void check_key_is_private(const std::string& path, const Caller& caller) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                            (status.st_mode & S_IROTH) != 0) {
    caller.tell(
        Notice::warning,
        fmt::format("the secret key {} is readable by others; restrict it with chmod 600", path));
  }
}

Secret load_node_key(const std::string& path, const Caller& caller) {
  Secret key = read_secret_key_file(KeyKind::node_secret, path);
  check_key_is_private(path, caller);
  return key;
}

}  // namespace counterchain
