#pragma once

#include <string>
#include <vector>

namespace counterchain::report {

// In ems: an estimate for DejaVu Sans, the widest font that is likely to be used.
double ems_of(std::string_view text);

// Lines of at most that many ems, broken between words where possible. None for an empty text.
std::vector<std::string> lines_within(std::string_view text, double ems);

}  // namespace counterchain::report
