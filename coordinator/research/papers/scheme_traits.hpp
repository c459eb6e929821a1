#pragma once

#include <span>
#include <string>

#include "common/crypto/mode/scheme.hpp"

namespace counterchain {

// Something that can be counted of a scheme, and that no audit check grades.
struct SchemeTrait {
  std::string_view name;
  // As a table shows it.
  std::string (*of)(const Scheme&);
};

std::span<const SchemeTrait> scheme_traits();

}  // namespace counterchain
