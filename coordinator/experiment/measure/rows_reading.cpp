#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <limits>

#include "common/base/file.hpp"
#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "coordinator/experiment/measure/json_field.hpp"
#include "coordinator/experiment/measure/rows.hpp"

namespace counterchain {
namespace {

namespace fs = std::filesystem;

Secret text_in(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
    throw Error(Failure::usage, "there is no file " + printable(path.string()),
                "name a directory that `sweep` or `reproduce` has filled");
  }
  const File file = File::open(path, O_RDONLY);
  Bytes content(file.stamp().size);
  content.resize(file.read(content));
  return normalize_text(content, path);
}

// Where the comma is the decimal mark, a spreadsheet puts another sign between the cells.
char separator_in(std::string_view header) {
  const std::size_t first = header.find_first_of(",;\t");
  return first == std::string_view::npos ? ',' : header[first];
}

report::Row cells_of(std::string_view line, char separator) {
  using Separator = boost::escaped_list_separator<char>;
  const boost::tokenizer<Separator, std::string_view::const_iterator> cells(
      line, Separator("", std::string(1, separator), "\""));
  return {cells.begin(), cells.end()};
}

// One line, whose cells are found by the names of their columns.
class Cells {
 public:
  using Places = std::map<std::string, std::size_t, std::less<>>;

  Cells(const Places& places, report::Row cells, char separator)
      : places_(places), cells_(std::move(cells)), separator_(separator) {}

  bool has(std::string_view column) const { return places_.contains(column); }

  std::string text(std::string_view column) const {
    if (!has(column)) {
      throw Error(Failure::usage, fmt::format("there is no column {}", column),
                  "keep the first line, and commas, semicolons or tabs between the columns");
    }
    return std::string(trimmed(cells_[places_.find(column)->second]));
  }

  template <typename Count = std::uint64_t>
  Count count(std::string_view column, Count least) const {
    return static_cast<Count>(
        parse_count(text(column), column, least, std::numeric_limits<Count>::max()));
  }

  double number(std::string_view column, double least = 0) const {
    std::string digits = text(column);
    if (separator_ != ',') {
      std::ranges::replace(digits, ',', '.');
    }
    try {
      return parse_factor(digits, column, least, 1e12);
    } catch (const Error& error) {
      throw Error(Failure::usage, error.what(), "write numbers with a decimal point, and in full");
    }
  }

  // Which of two words it is. A spreadsheet writes TRUE.
  bool is(std::string_view column, std::string_view yes, std::string_view no) const {
    const std::string word = text(column);
    if (!same_name(word, yes) && !same_name(word, no)) {
      throw_unknown_name(column, printable(word), {yes, no});
    }
    return same_name(word, yes);
  }

  bool flag(std::string_view column) const { return has(column) && is(column, "true", "false"); }

 private:
  const Places& places_;
  report::Row cells_;
  char separator_;
};

// Rows without a `node_speed` column have a simulation's two settings in results.json.
std::string simulation_setting(const Json& summary, const char* name, const char* usual) {
  const Json::json_pointer place(std::string("/environment/") + name);
  return summary.contains(place) && summary.at(place).is_string()
             ? summary.at(place).get<std::string>()
             : usual;
}

Configuration configuration_in(const Cells& cells, const Json& summary) {
  Configuration found{.cipher = cells.text("cipher"),
                      .mode = cells.text("mode"),
                      .block_keys = cells.text("block_keys"),
                      .processes = cells.count("processes", 1U),
                      .kernel = cells.text("kernel"),
                      .direction = direction_named(cells.text("direction")),
                      .sealed = cells.is("format", "sealed", "raw"),
                      .padding = cells.text("paper").empty() ? Padding::pkcs7 : Padding::none,
                      .link = cells.text("link"),
                      .full_copy = cells.is("distribution", "full-copy", "slices"),
                      .bytes = cells.count<std::uint64_t>("bytes", 1),
                      .nodes = cells.count("nodes", 1U),
                      .weak_scaling = cells.flag("weak_scaling")};
  if (!has_processes(found.scheme().mode().name)) {
    found.processes = 0;
  }
  if (cells.has("node_speed")) {
    found.node_speed =
        cells.number(cells.has("node_speed_asked") ? "node_speed_asked" : "node_speed", 1e-9);
    found.latency = found.has_simulated_link() ? cells.number("latency_seconds") : 0;
  } else if (found.simulated()) {
    found.node_speed = parse_factor(simulation_setting(summary, "simulated_node_speed", "1"),
                                    "simulated_node_speed in results.json", 1e-9, 1e9);
    found.latency =
        found.has_simulated_link()
            ? parse_recorded_seconds(simulation_setting(summary, "simulated_latency", "0.2ms"),
                                     "simulated_latency in results.json")
            : 0;
  }
  return found;
}

Sample sample_in(const Cells& cells, double node_speed) {
  return {.wall = cells.number("wall_seconds", 1e-9),
          .compute = cells.number("compute_seconds"),
          .cpu = cells.number("cpu_seconds"),
          .cut = cells.number("cut_seconds"),
          .send = cells.number("send_seconds"),
          .join = cells.number("join_seconds"),
          .retries = cells.count<std::uint64_t>("retries", 0),
          .oversubscribed = cells.is("oversubscribed", "true", "false"),
          .node_speed = cells.has("node_speed") ? cells.number("node_speed", 1e-9) : node_speed,
          .busy = cells.flag("busy"),
          .round = cells.count("repeat", 1U)};
}

// A row gives the chains that ran, and not whether they were asked for or followed the nodes.
void let_chains_follow_nodes(std::vector<SavedRuns>& all) {
  const auto follows = [](const SavedRuns& runs) {
    const Configuration& of = runs.outcome.configuration;
    return of.processes == 0 || of.processes == of.usual_processes();
  };
  const bool all_follow = std::ranges::all_of(all, follows);
  for (SavedRuns& runs : all) {
    if (all_follow || (!runs.paper.empty() && follows(runs))) {
      runs.outcome.configuration.processes = 0;
    }
  }
}

class RowReader {
 public:
  explicit RowReader(SavedResults& saved) : saved_(saved) {}

  void read(std::string_view line) {
    if (width_ == 0) {
      separator_ = separator_in(line);
      for (const std::string& name : cells_of(line, separator_)) {
        places_.emplace(trimmed(name), width_++);
      }
      return;
    }
    report::Row row = cells_of(line, separator_);
    if (row.size() != width_) {
      throw Error(Failure::usage,
                  fmt::format("it has {} cells, and the first line {}", row.size(), width_));
    }
    const Cells cells(places_, std::move(row), separator_);
    const Configuration configuration = configuration_in(cells, saved_.summary);
    const std::size_t paper = papers_.emplace(cells.text("paper"), papers_.size()).first->second;
    const std::size_t number = cells.has("configuration") ? cells.count("configuration", 1U) : 0;
    Group& group = groups_[{paper, number, configuration}];
    group.paper = cells.text("paper");
    group.samples.push_back(sample_in(cells, configuration.node_speed));
    for (const char* column : {"build", "host", "placement", "transport", "task_size", "input"}) {
      if (cells.has(column) && !cells.text(column).empty()) {
        saved_.circumstances[column].insert(cells.text(column));
      }
    }
  }

  void finish() {
    for (auto& [key, group] : groups_) {
      const auto& [paper, number, configuration] = key;
      saved_.runs.push_back({group.paper, number, {configuration, std::move(group.samples)}});
    }
    let_chains_follow_nodes(saved_.runs);
  }

 private:
  struct Group {
    std::string paper;
    std::vector<Sample> samples;
  };

  SavedResults& saved_;
  Cells::Places places_;
  char separator_ = ',';
  std::size_t width_ = 0;
  std::map<std::string, std::size_t> papers_;
  std::map<std::tuple<std::size_t, std::size_t, Configuration>, Group> groups_;
};

}  // namespace

SavedResults read_results(const fs::path& directory) {
  if (std::error_code ignored; fs::is_regular_file(directory, ignored)) {
    throw Error(Failure::usage, printable(directory.string()) + " is a file",
                "name the directory that holds results.csv");
  }
  const fs::path rows = directory / "results.csv";
  const Secret text = text_in(rows);
  SavedResults saved;
  if (const fs::path path = directory / "results.json"; fs::exists(path)) {
    saved.summary = parse_object(text_of(text_in(path).view()), path);
  }
  std::vector<std::string_view> lines = split(text_of(text.view()), '\n');
  // The interruption may have cut the last line short.
  if (saved.summary.value("complete", Json()) == false) {
    lines.pop_back();
  }
  RowReader reader(saved);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    try {
      if (trimmed(lines[index]).find_first_not_of(",;") != std::string_view::npos) {
        reader.read(lines[index]);
      }
    } catch (const Error& error) {
      throw Error(Failure::usage,
                  printable(fmt::format("{}, line {}: {}", rows.string(), index + 1, error.what())),
                  error.hint());
    }
  }
  reader.finish();
  return saved;
}

void throw_no_runs(const fs::path& directory) {
  throw Error(Failure::usage, printable((directory / "results.csv").string()) + " has no runs");
}

}  // namespace counterchain
