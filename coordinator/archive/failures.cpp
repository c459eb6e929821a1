#include "coordinator/archive/failures.hpp"

#include <fmt/core.h>

namespace counterchain {

void FileFailures::add(const std::string& path, const Phrase& cause) {
  if (causes_.emplace(path, cause.spelled(caller_.speller)).second) {
    caller_.tell(Notice::caution, cause);
  }
}

void Shortfalls::note(const std::string& what, const std::string& name, const Phrase& cause) {
  if (Kind& kind = kinds_[what]; kind.count++ == 0) {
    kind.example = {"{} {}: {}", what, name, cause};
  }
}

void Shortfalls::warn(const Caller& caller) const {
  for (const auto& [what, kind] : kinds_) {
    const std::string more = fmt::format(" (and {} more like it)", kind.count - 1);
    caller.tell(Notice::caution, {"{}{}", kind.example, kind.count == 1 ? "" : more});
  }
}

}  // namespace counterchain
