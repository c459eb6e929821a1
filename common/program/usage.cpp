#include "common/program/usage.hpp"

#include <fmt/core.h>

namespace counterchain {

std::string help_text(std::string_view name, const Usage& usage) {
  std::string text =
      fmt::format("Usage: {} {}\n\n{}.\n\nExamples:\n", name, usage.synopsis, usage.summary);
  for (const std::string_view example : usage.examples) {
    text += fmt::format("  {}\n", example);
  }
  return text + help_text(usage.options);
}

}  // namespace counterchain
