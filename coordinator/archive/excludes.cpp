#include "coordinator/archive/excludes.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include "common/base/letters.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

Excludes::Excludes(const std::vector<std::string>& patterns) {
  for (const std::string& given : patterns) {
    if (normal_path(given).empty()) {
      throw Error(Failure::usage, fmt::format("--exclude '{}' names nothing", given));
    }
    patterns_.push_back({given, normal_path(given), given.find('/') < given.find_last_not_of('/')});
  }
}

bool Excludes::match(const std::string& path) {
  bool any = false;
  for (Pattern& pattern : patterns_) {
    const char* text = &path[pattern.is_for_paths ? 0 : path.rfind('/') + 1];
    // A name as it is spelt may have brackets.
    if (pattern.normal == text || fnmatch(pattern.normal.c_str(), text, FNM_PATHNAME) == 0) {
      any = pattern.used = true;
    }
  }
  return any;
}

void Excludes::warn_of_unused(const Caller& caller) const {
  for (const Pattern& pattern : patterns_) {
    if (pattern.is_for_paths && !pattern.used) {
      caller.tell(Notice::warning,
                  fmt::format("--exclude '{}' matches nothing; its path starts inside the "
                              "directory that is archived",
                              plain_text(pattern.given)));
    }
  }
}

}  // namespace counterchain
