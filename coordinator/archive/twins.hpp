#pragma once

#include <string>
#include <vector>

#include "common/base/file.hpp"

namespace counterchain {

// Of names that are all taken in the directory, the places of those that it cannot tell from an
// earlier one, as where case is ignored.
std::vector<std::size_t> twins_among(const std::vector<std::string>& names, const File& directory);

}  // namespace counterchain
