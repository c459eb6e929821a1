#pragma once

#include <filesystem>
#include <vector>

namespace counterchain::report {

enum class Drawing { done, failed, no_gnuplot };

// Runs each script in its own directory, as many at once as there are cores.
std::vector<Drawing> run_gnuplot(const std::vector<std::filesystem::path>& scripts);

}  // namespace counterchain::report
