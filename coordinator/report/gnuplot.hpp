#pragma once

#include <filesystem>

namespace counterchain::report {

enum class Drawing { done, failed, no_gnuplot };

// Runs the script in its own directory.
Drawing run_gnuplot(const std::filesystem::path& script);

}  // namespace counterchain::report
