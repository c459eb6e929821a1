#pragma once

#include <string>

namespace counterchain::report {

// Safe in an element and in a quoted attribute.
std::string escaped(std::string_view text);

// The attribute that colours a verdict, after a space. Empty for any other text.
std::string class_for(std::string_view verdict);

// Nothing for an empty label.
std::string badge_html(std::string_view label);

}  // namespace counterchain::report
