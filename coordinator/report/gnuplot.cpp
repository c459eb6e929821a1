#include "coordinator/report/gnuplot.hpp"

#include <fcntl.h>

#include "common/base/child.hpp"
#include "common/base/file.hpp"
#include "common/base/host.hpp"

namespace counterchain::report {

std::vector<Drawing> run_gnuplot(const std::vector<std::filesystem::path>& scripts) {
  // It warns of harmless things, such as a series with no points.
  const File nothing = File::open("/dev/null", O_RDWR);
  const int stream = nothing.descriptor();
  const std::size_t cores = default_threads();
  std::vector<std::optional<pid_t>> children;
  std::vector<Drawing> drawings;
  while (drawings.size() < scripts.size()) {
    if (children.size() < scripts.size() && children.size() - drawings.size() < cores) {
      const std::filesystem::path& script = scripts[children.size()];
      children.push_back(
          start_child({"gnuplot", "--default-settings", "./" + script.filename().string()},
                      {stream, stream, stream, script.parent_path()}));
    } else if (const std::optional<pid_t> oldest = children[drawings.size()]) {
      drawings.push_back(wait_for_child(*oldest) == 0 ? Drawing::done : Drawing::failed);
    } else {
      drawings.push_back(Drawing::no_gnuplot);
    }
  }
  return drawings;
}

}  // namespace counterchain::report
