#include <csv.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>
#include <limits>

#include "common/base/names.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/crypto/plugin/plugin_cipher.hpp"
#include "coordinator/research/measure/json_field.hpp"
#include "coordinator/research/measure/record.hpp"

namespace counterchain {
namespace {

namespace fs = std::filesystem;

Secret text_in(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) {
    throw Error(Failure::usage, "there is no file " + printable(path.string()),
                "name a directory that `sweep` or `reproduce` has filled");
  }
  return normalize_text(bytes_of(report::content_of(File::open(path, O_RDONLY))), path);
}

// Where the comma is the decimal mark, a spreadsheet puts another sign between the cells.
char separator_in(std::string_view header) {
  const std::size_t first = header.find_first_of(",;\t");
  return first == std::string_view::npos ? ',' : header[first];
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  const auto add = [](void* cell, std::size_t size, void* to) {
    static_cast<std::vector<std::string>*>(to)->emplace_back(
        trimmed({static_cast<const char*>(cell), size}));
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells);
  csv_fini(&parser, add, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

// One line at a time, whose cells are found by the names of their columns.
class Cells {
 public:
  explicit Cells(std::string_view header) : separator_(separator_in(header)) {
    for (const std::string& name : cells_of(header, separator_)) {
      places_.emplace(name, width_++);
    }
  }

  void read(std::string_view line) {
    cells_ = cells_of(line, separator_);
    if (cells_.size() != width_) {
      throw Error(Failure::usage,
                  fmt::format("it has {} cells, and the first line {}", cells_.size(), width_));
    }
  }

  bool has(std::string_view column) const { return places_.contains(column); }

  const std::string& text(std::string_view column) const {
    if (!has(column)) {
      throw Error(Failure::usage, fmt::format("there is no column {}", column),
                  "keep the first line, and commas, semicolons or tabs between the columns");
    }
    return cells_[places_.find(column)->second];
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
    const std::string& word = text(column);
    if (!same_name(word, yes) && !same_name(word, no)) {
      throw_unknown_name(column, printable(word), {yes, no});
    }
    return same_name(word, yes);
  }

  bool flag(std::string_view column) const { return has(column) && is(column, "true", "false"); }

 private:
  char separator_;
  std::map<std::string, std::size_t, std::less<>> places_;
  std::size_t width_ = 0;
  std::vector<std::string> cells_;
};

// Rows without a `node_speed` column have a simulation's two settings in results.json.
std::string simulation_setting(const Json& summary, const char* name, const char* usual) {
  const Json::json_pointer place(std::string("/environment/") + name);
  return summary.contains(place) && summary.at(place).is_string()
             ? summary.at(place).get<std::string>()
             : usual;
}

// Whoever reads a plug-in's runs need not have it.
void add_stand_ins(SavedResults& saved, const fs::path& path) {
  for (const JsonField& plugin : JsonField(saved.summary, path.string()).items("plugins")) {
    const std::string name = plugin.at("name").text();
    const auto count = [&](std::string_view key) {
      return static_cast<unsigned>(plugin.at(key).count(0, UINT_MAX));
    };
    const std::array sizes{count("block_bytes"), count("key_bytes"), count("rounds")};
    plugin.blame([&] { add_stand_in(name, sizes[0], sizes[1], sizes[2]); });
    saved.circumstances["plug-in " + printable(name)] = {printable(plugin.at("version").text())};
  }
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

void note_circumstances(const Cells& cells, SavedResults& saved) {
  for (const char* column : {"build", "host", "placement", "transport", "task_size", "input"}) {
    if (cells.has(column) && !cells.text(column).empty()) {
      saved.circumstances[column].insert(cells.text(column));
    }
  }
}

void add_rows(const std::vector<std::string_view>& lines, const fs::path& path,
              SavedResults& saved) {
  std::optional<Cells> cells;
  // Each paper's first line, which keeps them in the order in which they ran.
  std::map<std::string, std::size_t> starts;
  std::map<std::tuple<std::size_t, std::string, std::size_t, Configuration>, std::vector<Sample>>
      all;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (trimmed(lines[index]).find_first_not_of(",;") == std::string_view::npos) {
      continue;
    }
    if (!cells) {
      cells.emplace(lines[index]);
      continue;
    }
    try {
      cells->read(lines[index]);
      const Configuration configuration = configuration_in(*cells, saved.summary);
      const auto& [paper, start] = *starts.emplace(cells->text("paper"), index).first;
      const std::size_t number =
          cells->has("configuration") ? cells->count("configuration", 1U) : 0;
      all[{start, paper, number, configuration}].push_back(
          sample_in(*cells, configuration.node_speed));
      note_circumstances(*cells, saved);
    } catch (const Error& error) {
      throw Error(Failure::usage,
                  printable(fmt::format("{}, line {}: {}", path.string(), index + 1, error.what())),
                  error.hint());
    }
  }
  for (auto& [key, samples] : all) {
    const auto& [start, paper, number, configuration] = key;
    saved.runs.push_back({paper, number, {configuration, std::move(samples)}});
  }
}

}  // namespace

std::vector<Outcome> SavedResults::outcomes_of(std::string_view paper) const {
  std::vector<Outcome> outcomes;
  for (const SavedRuns& each : runs) {
    if (each.paper == paper) {
      outcomes.push_back(each.outcome);
    }
  }
  return outcomes;
}

SavedResults read_results(const fs::path& directory) {
  if (std::error_code ignored; fs::is_regular_file(directory, ignored)) {
    throw Error(Failure::usage, printable(directory.string()) + " is a file",
                "name the directory that holds results.csv");
  }
  const fs::path rows = directory / "results.csv";
  const Secret text = text_in(rows);
  SavedResults saved;
  if (const fs::path path = directory / "results.json"; fs::exists(path)) {
    // Its results follow from the rows, and a long list of objects is slow to build.
    saved.summary = parse_object(text_of(text_in(path).view()), path, "results");
    add_stand_ins(saved, path);
  }
  std::vector<std::string_view> lines = split(text_of(text.view()), '\n');
  // The interruption may have cut the last line short.
  if (is_unfinished(saved.summary)) {
    lines.pop_back();
  }
  add_rows(lines, rows, saved);
  let_chains_follow_nodes(saved.runs);
  return saved;
}

void throw_no_runs(const fs::path& directory) {
  throw Error(Failure::usage, printable((directory / "results.csv").string()) + " has no runs");
}

}  // namespace counterchain
