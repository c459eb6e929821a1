#include "coordinator/archive/shortfalls.hpp"

#include <fmt/core.h>

#include <system_error>

namespace counterchain {

void Shortfalls::note(const std::string& what, const std::string& name, const std::string& cause) {
  if (Kind& kind = kinds_[what]; kind.count++ == 0) {
    kind.example = name + ": " + cause;
  }
}

void Shortfalls::note(const std::string& what, const std::string& name, int error_number) {
  note(what, name, std::generic_category().message(error_number));
}

void Shortfalls::warn(const Caller& caller) const {
  for (const auto& [what, kind] : kinds_) {
    caller.tell(
        Notice::caution,
        fmt::format("{} {}{}", what, kind.example,
                    kind.count == 1 ? "" : fmt::format(" (and {} more like it)", kind.count - 1)));
  }
}

}  // namespace counterchain
