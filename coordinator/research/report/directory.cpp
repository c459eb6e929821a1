#include "coordinator/research/report/directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <deque>
#include <map>
#include <set>
#include <span>

#include "common/base/child.hpp"
#include "common/base/host.hpp"
#include "common/program/log.hpp"
#include "common/program/signals.hpp"

namespace counterchain::report {
namespace {

// Some file systems ignore case.
std::string claim_stem(std::string_view name, std::set<std::string>& taken) {
  constexpr std::size_t longest = 120;
  const std::string wanted = name.empty() ? "unnamed" : file_stem(name.substr(0, longest));
  std::string stem = wanted;
  for (unsigned number = 2; !taken.insert(boost::to_lower_copy(stem)).second; ++number) {
    stem = fmt::format("{}-{}", wanted, number);
  }
  return stem;
}

Table* table_in(Block& block) {
  if (auto* linked = std::get_if<Linked>(&block)) {
    return &linked->table;
  }
  auto* details = std::get_if<Details>(&block);
  return details == nullptr ? std::get_if<Table>(&block) : &details->table;
}

}  // namespace

namespace fs = std::filesystem;

namespace {

constexpr std::array result_names{"results.csv", "results.json", "claims.json", "audit.json",
                                  "margin.json", "modes.csv",    "report.html"};

// Its files come in sets of one stem, and a comment in one of them says whose the set is.
struct Folder {
  std::string_view name;
  char comment;
  // The marked one first.
  std::span<const std::string_view> extensions;
};

constexpr std::string_view plot_extensions[]{".gp", ".svg", ".pdf"};
constexpr std::string_view table_extensions[]{".tex", ".csv"};
constexpr Folder plots_folder{"plots", '#', plot_extensions};
constexpr Folder tables_folder{"tables", '%', table_extensions};
constexpr std::array folders{plots_folder, tables_folder};

// It names the file, so that a copy counts as the user's own.
std::string mark_for(const Folder& folder, const std::string& stem) {
  return fmt::format("{} Written by counterchain, whose --force removes {}{}.\n", folder.comment,
                     stem, folder.extensions[0]);
}

std::string text_at(const fs::path& path) {
  return content_of(File::open(path, O_RDONLY | O_NOFOLLOW));
}

bool is_plain_file(const fs::path& path) { return fs::is_regular_file(fs::symlink_status(path)); }

bool is_marked(const Folder& folder, fs::path file) {
  file.replace_extension(folder.extensions[0]);
  return is_plain_file(file) && text_at(file).starts_with(mark_for(folder, file.stem()));
}

// A link in its place is replaced.
Directory folder_in(const fs::path& parent, const Folder& folder) {
  if (fs::is_symlink(parent / folder.name)) {
    fs::remove(parent / folder.name);
  }
  return Directory(parent / folder.name);
}

void remove_pictures(fs::path script) {
  for (const std::string_view extension : plots_folder.extensions.subspan(1)) {
    fs::remove(script.replace_extension(extension));
  }
}

// Runs gnuplot on as many scripts at once as there are cores.
void draw_plots(const Directory& folder, const std::vector<Plot>& plots) {
  for (const Plot& plot : plots) {
    folder.write(plot.name + ".gp", mark_for(plots_folder, plot.name) + gnuplot_script(plot));
    // Gnuplot would follow a link.
    remove_pictures(folder.path() / plot.name);
  }
  std::deque<std::pair<pid_t, fs::path>> running;
  const auto wait_until_fewer_than = [&](std::size_t count) {
    for (; running.size() >= count; running.pop_front()) {
      if (const auto& [child, script] = running.front(); wait_for_child(child) != 0) {
        // They would be unfinished.
        remove_pictures(script);
        log::warning("gnuplot could not draw " + script.string());
      }
    }
  };
  // It warns of harmless things, such as a series with no points.
  const File nothing = File::open("/dev/null", O_RDWR);
  const int stream = nothing.descriptor();
  for (const Plot& plot : plots) {
    wait_until_fewer_than(default_threads());
    const std::string script = plot.name + ".gp";
    const std::optional<pid_t> child = start_child({"gnuplot", "--default-settings", "./" + script},
                                                   {stream, stream, stream, folder.path()});
    if (!child) {
      log::warning("gnuplot is not installed, so the report has no plots; their scripts are in " +
                   folder.path().string());
      break;
    }
    running.emplace_back(*child, folder.path() / script);
  }
  wait_until_fewer_than(1);
}

PlotPictures pictures_in(const fs::path& plots, const std::string& stem) {
  const fs::path svg = plots / (stem + ".svg");
  if (!fs::is_directory(fs::symlink_status(plots)) || !is_plain_file(svg) ||
      !is_marked(plots_folder, svg)) {
    return {};
  }
  return {text_at(svg), is_plain_file(plots / (stem + ".pdf"))};
}

File create_new(const fs::path& path, const fs::path& shown) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    throw_system_error("cannot create " + shown.string());
  }
  return {descriptor, shown};
}

}  // namespace

std::string content_of(const File& file) {
  Bytes content(file.stamp().size);
  return std::string(text_of(ByteView(content).first(file.read(content, 0))));
}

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
  for (const Folder& folder : folders) {
    const fs::path path = path_ / folder.name;
    if (!fs::is_directory(fs::symlink_status(path))) {
      look_for(path);
      continue;
    }
    for (const fs::directory_entry& file : fs::directory_iterator(path)) {
      if (std::ranges::count(folder.extensions, file.path().extension().string()) != 0) {
        found.push_back(file);
      }
    }
  }
  return found;
}

bool Directory::would_write(const fs::path& file) const {
  const fs::path inside =
      fs::weakly_canonical(fs::absolute(file)).lexically_relative(fs::canonical(path_));
  return std::ranges::count(result_names, inside) != 0 ||
         (!inside.empty() &&
          std::ranges::count(folders, inside.begin()->string(), &Folder::name) != 0);
}

void Directory::remove_results() const {
  std::vector<fs::path> files = results();
  for (const Folder& folder : folders) {
    std::erase_if(files, [&](const fs::path& file) {
      return file.parent_path() == path_ / folder.name && !is_marked(folder, file);
    });
  }
  for (const fs::path& file : files) {
    std::error_code ignored;
    fs::remove(file, ignored);
  }
}

File Directory::create(const std::string& name) const {
  const fs::path path = path_ / name;
  unlink(path.c_str());
  return create_new(path, path);
}

void Directory::write(const std::string& name, std::string_view content) const {
  const fs::path path = path_ / name;
  const fs::path temporary = path.parent_path() / temporary_file_name();
  Cleanup cleanup = Cleanup::remove(program_cleanups(), temporary);
  File file = create_new(temporary, path);
  file.write(bytes_of(content));
  file.close();
  if (rename(temporary.c_str(), path.c_str()) != 0) {
    throw_system_error("cannot create " + path.string());
  }
  cleanup.cancel();
}

void Directory::write(Page page) const {
  const PageFiles files = name_files(page);
  for (const Table& table : files.tables) {
    const Directory folder = folder_in(path_, tables_folder);
    folder.write(table.name + ".tex", mark_for(tables_folder, table.name) + as_latex(table));
    folder.write(table.name + ".csv", as_csv(table));
  }
  if (!files.plots.empty()) {
    draw_plots(folder_in(path_, plots_folder), files.plots);
  }
  write("report.html", as_html(page, std::bind_front(pictures_in, path_ / plots_folder.name)));
}

std::string stem_from_title(std::string_view title) {
  constexpr std::size_t longest = 60;
  std::string stem;
  for (const char letter : boost::to_lower_copy(file_stem(title))) {
    if (stem.size() < longest && (letter != '-' || (!stem.empty() && stem.back() != '-'))) {
      stem += letter;
    }
  }
  stem.erase(stem.find_last_not_of('-') + 1);
  return stem.empty() ? "table" : stem;
}

PageFiles name_files(Page& page) {
  PageFiles files;
  std::set<std::string> taken;
  std::map<std::string, std::string> plot_stems;
  // Each with the heading that it stands under.
  std::vector<std::pair<Table*, std::string>> tables;
  const auto add = [&](std::vector<Block>& blocks, const std::string& heading) {
    for (Block& block : blocks) {
      if (Table* table = table_in(block)) {
        tables.emplace_back(table, heading);
      } else if (auto* plot = std::get_if<Plot>(&block)) {
        std::string& stem = plot_stems[plot->name];
        if (stem.empty()) {
          files.plots.emplace_back(*plot).name = stem = claim_stem(plot->name, taken);
        }
        plot->name = stem;
      }
    }
  };
  add(page.opening, page.title);
  for (Section& section : page.sections) {
    add(section.blocks, section.title);
  }
  taken.clear();
  // A table with a name has the first claim to it.
  std::ranges::stable_partition(tables, [](const auto& each) { return !each.first->name.empty(); });
  for (const auto& [table, heading] : tables) {
    const std::string& caption = table->title.empty() ? heading : table->title;
    table->name = claim_stem(table->name.empty() ? stem_from_title(caption) : table->name, taken);
    files.tables.emplace_back(*table).title = caption;
  }
  return files;
}

}  // namespace counterchain::report
