#include "coordinator/report/directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/program/log.hpp"
#include "coordinator/report/gnuplot.hpp"

namespace counterchain::report {

namespace fs = std::filesystem;

namespace {

constexpr std::array result_names{"results.csv", "results.json", "claims.json",
                                  "audit.json",  "modes.csv",    "report.html"};

// It names the file, so that a copy counts as the user's own.
std::string mark_for(const fs::path& script) {
  return fmt::format("# Written by counterchain, whose --force removes {}.\n",
                     script.filename().string());
}

std::string content_of(const fs::path& path) {
  const File file = File::open(path, O_RDONLY);
  Bytes content(file.stamp().size);
  content.resize(file.read(content));
  return std::string(text_of(content));
}

bool is_users_plot(fs::path file) {
  if (file.extension() != ".gp" && file.extension() != ".svg") {
    return false;
  }
  file.replace_extension(".gp");
  return !fs::is_regular_file(fs::symlink_status(file)) ||
         !content_of(file).starts_with(mark_for(file));
}

}  // namespace

Directory::Directory(fs::path path) : path_(std::move(path)) {
  std::error_code problem;
  fs::create_directories(path_, problem);
  if (problem) {
    throw Error(Failure::io, fmt::format("cannot create the directory {}: {}",
                                         plain_text(path_.string()), problem.message()));
  }
}

std::vector<fs::path> Directory::results() const {
  std::vector<fs::path> found;
  const auto look_for = [&](const fs::path& path) {
    if (fs::exists(fs::symlink_status(path))) {
      found.push_back(path);
    }
  };
  for (const char* name : result_names) {
    look_for(path_ / name);
  }
  const fs::path plots = path_ / "plots";
  if (fs::is_directory(fs::symlink_status(plots))) {
    for (fs::path file : fs::directory_iterator(plots)) {
      if (file.extension() == ".gp") {
        found.push_back(file);
        look_for(file.replace_extension(".svg"));
      }
    }
  } else {
    look_for(plots);
  }
  return found;
}

bool Directory::would_write(const fs::path& file) const {
  const fs::path inside =
      fs::weakly_canonical(fs::absolute(file)).lexically_relative(fs::canonical(path_));
  return std::ranges::count(result_names, inside) != 0 ||
         (!inside.empty() && *inside.begin() == "plots");
}

void Directory::remove_results() const {
  std::vector<fs::path> files = results();
  std::erase_if(files, is_users_plot);
  for (const fs::path& file : files) {
    std::error_code ignored;
    fs::remove(file, ignored);
  }
}

File Directory::create(const std::string& name) const {
  const fs::path path = path_ / name;
  unlink(path.c_str());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    throw_system_error("cannot create " + path.string());
  }
  return {descriptor, path};
}

void Directory::write(const std::string& name, std::string_view content) const {
  File file = create(name);
  file.write(bytes_of(content));
  file.close();
}

void Directory::write(const Page& page) const {
  if (fs::is_symlink(path_ / "plots")) {
    fs::remove(path_ / "plots");
  }
  bool lacks_gnuplot = false;
  const auto draw = [&](const Plot& plot) -> std::string {
    const Directory plots(path_ / "plots");
    const std::string stem = file_stem(plot.name);
    const fs::path script = plots.path() / (stem + ".gp");
    const fs::path svg = plots.path() / (stem + ".svg");
    plots.write(script.filename(), mark_for(script) + gnuplot_script(plot));
    // Gnuplot would follow a link.
    fs::remove(svg);
    const Drawing drawing = run_gnuplot(script);
    if (drawing == Drawing::done) {
      return content_of(svg);
    }
    // It would be unfinished.
    fs::remove(svg);
    lacks_gnuplot = drawing == Drawing::no_gnuplot;
    if (!lacks_gnuplot) {
      log::warning("gnuplot could not draw " + script.string());
    }
    return {};
  };
  write("report.html", as_html(page, draw));
  if (lacks_gnuplot) {
    log::warning("gnuplot is not installed, so the report has no plots; their scripts are in " +
                 (path_ / "plots").string());
  }
}

}  // namespace counterchain::report
