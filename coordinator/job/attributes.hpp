#pragma once

#include <utility>

#include "common/base/file.hpp"

namespace counterchain {

// Extended attributes, which include ACLs, in the order of their names. A file system without them
// gives none.
using Attributes = std::vector<std::pair<std::string, std::string>>;

struct FoundAttributes {
  Attributes readable{};
  // The errno value, if there may be others.
  int problem = 0;
};

FoundAttributes attributes_of(const File& file);
// Of a symbolic link itself, if it is one.
FoundAttributes attributes_of(const std::string& path);

}  // namespace counterchain
