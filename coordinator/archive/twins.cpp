#include "coordinator/archive/twins.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/cleanup.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

// Each file system has its own rules, which may differ by directory, so the names are tried out.
std::vector<std::size_t> twins_among(const std::vector<std::string>& names, const File& directory) {
  std::vector<std::string> listed = names_in(directory);
  std::ranges::sort(listed);
  if (std::ranges::all_of(names, [&](const std::string& name) {
        return std::ranges::binary_search(listed, name);
      })) {
    return {};
  }
  const SignalsHeld held;
  const std::string trial = directory.path_in_proc() + "/" + temporary_file_name();
  make_directory(trial, 0700);
  const Cleanup removal(nullptr, [&] {
    std::error_code ignored;
    std::filesystem::remove_all(trial, ignored);
  });
  std::vector<std::size_t> twins;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (!make_directory(trial + "/" + names[at])) {
      twins.push_back(at);
    }
  }
  return twins;
}

}  // namespace counterchain
