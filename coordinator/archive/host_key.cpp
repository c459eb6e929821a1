#include "coordinator/archive/host_key.hpp"

#include <cstdlib>

#include "common/base/key_text.hpp"
#include "coordinator/archive/paths.hpp"
#include "coordinator/io/replacement.hpp"

namespace counterchain {
namespace {

fs::path state_directory() {
  if (const char* base = std::getenv("XDG_STATE_HOME"); base != nullptr && base[0] == '/') {
    return base;
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && home[0] == '/') {
    return fs::path(home) / ".local/state";
  }
  throw Error(Failure::io, "neither XDG_STATE_HOME nor HOME is set");
}

void make_host_key(const fs::path& path, const Caller& caller) {
  fs::path way;
  for (const fs::path& name : path.parent_path()) {
    way /= name;
    if (!is_there(way)) {
      make_directory(way, 0700);
    }
  }
  Replacement file(path, {.mode = 0600}, caller);
  const Secret text = key_to_text(KeyKind::secret, Secret::random(key_size_in_text).view());
  file.write(0, Secret::joined(text.view(), bytes_of("\n")).view());
  try {
    file.commit();
  } catch (const Error&) {
    // A run on another archive may have been sooner.
    if (!is_there(path)) {
      throw;
    }
  }
}

}  // namespace

std::optional<Secret> load_host_key(bool makes_it, const Caller& caller) {
  try {
    const fs::path path = state_directory() / host_key_name;
    if (!is_there(path)) {
      if (!makes_it) {
        return std::nullopt;
      }
      make_host_key(path, caller);
    }
    check_key_is_private(path, caller);
    return read_secret_key_file(KeyKind::secret, path);
  } catch (const Error& error) {
    caller.tell(Notice::warning,
                {"storing everything again, since this host has no key of its own: {}",
                 error.cause_phrase()});
    return std::nullopt;
  }
}

}  // namespace counterchain
