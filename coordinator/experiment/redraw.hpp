#pragma once

#include <filesystem>

namespace counterchain {

// Makes the report again from the rows in that directory, which stay as they are.
void redraw(const std::filesystem::path& path);

}  // namespace counterchain
