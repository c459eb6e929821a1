#pragma once

#include <filesystem>

#include "common/base/file.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain::report {

// Where one run's results go. Files of the same names from an earlier run are replaced,
// and so are links, which are never followed.
class Directory {
 public:
  // Creates it, so that a bad path shows before the work is done.
  explicit Directory(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  // The files here that a sweep, reproduction or audit might replace.
  std::vector<std::filesystem::path> results() const;
  // Whether a run would write that file.
  bool would_write(const std::filesystem::path& file) const;
  // Spares the plots whose scripts someone else wrote.
  void remove_results() const;

  // Empty, for writing bit by bit.
  File create(const std::string& name) const;
  void write(const std::string& name, std::string_view content) const;

  // report.html, and in plots/ each plot's script and, if gnuplot is installed, its SVG.
  void write(const Page& page) const;

 private:
  std::filesystem::path path_;
};

}  // namespace counterchain::report
