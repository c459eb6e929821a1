#include "coordinator/report/gnuplot.hpp"

#include <fcntl.h>

#include "common/base/file.hpp"
#include "common/program/child.hpp"

namespace counterchain::report {

Drawing run_gnuplot(const std::filesystem::path& script) {
  // It warns of harmless things, such as a range with one value in it.
  const File nothing = File::open("/dev/null", O_RDWR);
  const int stream = nothing.descriptor();
  const std::optional<pid_t> child =
      start_child({"gnuplot", "--default-settings", "./" + script.filename().string()},
                  {stream, stream, stream, script.parent_path()});
  if (!child) {
    return Drawing::no_gnuplot;
  }
  return wait_for_child(*child) == 0 ? Drawing::done : Drawing::failed;
}

}  // namespace counterchain::report
