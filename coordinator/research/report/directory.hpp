#pragma once

#include <filesystem>

#include "common/base/file.hpp"
#include "coordinator/research/report/page.hpp"

namespace counterchain::report {

std::string content_of(const File& file);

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
  // Spares the plots whose scripts, and the tables whose LaTeX, someone else wrote or copied.
  void remove_results() const;

  // Empty, for writing bit by bit.
  File create(const std::string& name) const;
  // All or nothing, even if the program is interrupted. For the main thread.
  void write(const std::string& name, std::string_view content) const;

  // report.html, in tables/ each table's LaTeX and CSV, and in plots/ each plot's script and,
  // if gnuplot is installed, its SVG and PDF.
  void write(Page page) const;

 private:
  std::filesystem::path path_;
};

}  // namespace counterchain::report
