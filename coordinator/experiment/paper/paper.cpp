#include "coordinator/experiment/paper/paper.hpp"

#include <algorithm>

#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

// One value may stand for a list of it.
template <typename Value>
std::vector<Value> list_in(const Json& object, const char* key, std::vector<Value> otherwise = {}) {
  if (!object.contains(key)) {
    return otherwise;
  }
  const Json& value = object.at(key);
  return value.is_array() ? value.get<std::vector<Value>>() : std::vector{value.get<Value>()};
}

template <typename Value>
std::optional<Value> optional_in(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<Value>()) : std::nullopt;
}

// The second object, with what it lacks taken from the first.
Json inheriting(Json general, const Json& particular) {
  general.merge_patch(particular);
  return general;
}

class Reader {
 public:
  explicit Reader(std::uint64_t unit_bytes) : unit_bytes_(unit_bytes) {}

  Paper::Study study(const Json& json) const {
    const Selection lists = selection(json);
    Grid grid{.ciphers = lists.ciphers,
              .modes = lists.modes,
              .block_keys = list_in(json, "block_keys", Grid().block_keys),
              .kernels = lists.kernels,
              .sizes = lists.sizes,
              .nodes = lists.nodes,
              // Every paper's sizes are whole blocks.
              .padding = Padding::none,
              .full_copy = lists.full_copy.value_or(false)};
    grid.directions = lists.directions.empty() ? grid.directions : lists.directions;
    return {grid, json.contains("quick_size") ? sizes(json, "quick_size") : grid.sizes};
  }

  Exhibit exhibit(const Json& json) const {
    Exhibit exhibit{.plot = json.value("plot", ""),
                    .title = json.at("title"),
                    .rows_are_nodes = json.value("rows", "size") == "nodes",
                    .in_terminal = json.value("terminal", false),
                    .headline = json.value("headline", false)};
    const auto rows = exhibit.rows_are_nodes ? list_in<std::uint64_t>(json, "printed_rows")
                                             : sizes(json, "printed_rows");
    for (const Json& column : json.at("columns")) {
      exhibit.columns.push_back({column.at("label"), comparison(inheriting(json, column))});
      const Json printed = column.value("printed", Json::array());
      for (std::size_t row = 0; row < printed.size(); ++row) {
        if (!printed[row].is_null()) {
          exhibit.columns.back().printed[rows.at(row)] = printed[row];
        }
      }
    }
    return exhibit;
  }

  SpeedClaim claim(const Json& json) const {
    return {.claim = json.at("claim"),
            .reported = json.at("reported"),
            .comparison = comparison(json),
            .metric = json.at("time") == end_to_end.name.data() ? end_to_end : compute_time,
            .each = json.value("each", false),
            .least = optional_in<double>(json, "least"),
            .most = optional_in<double>(json, "most"),
            .note = json.value("note", "")};
  }

  Hardware hardware(const Json& json, const Json& usual) const {
    const auto selected = [&](const Json& own) { return selection(inheriting(usual, own)); };
    const Configuration plain{.padding = Padding::none};
    Hardware hardware{.reference = selected(json.at("scheme")).applied_to(plain),
                      .bytes_per_second = json.at("bytes_per_second"),
                      .basis = json.at("basis"),
                      .timeline = selected(json.at("timeline"))};
    for (const Json& each : json.at("emulated")) {
      hardware.emulated.push_back(selected(each));
    }
    if (json.contains("reach")) {
      const Json& reach = json.at("reach");
      const Configuration at = selected(reach.at("at")).applied_to(plain);
      hardware.reach = {at,
                        selection(reach.at("against")).applied_to(at),
                        reach.at("reported"),
                        reach.at("least"),
                        list_in<std::string>(reach, "links"),
                        reach.value("note", "")};
    }
    return hardware;
  }

 private:
  std::vector<std::uint64_t> sizes(const Json& json, const char* key) const {
    std::vector<std::uint64_t> sizes = list_in<std::uint64_t>(json, key);
    for (std::uint64_t& size : sizes) {
      size *= unit_bytes_;
    }
    return sizes;
  }

  Selection selection(const Json& json) const {
    Selection selection{.ciphers = list_in<std::string>(json, "cipher"),
                        .modes = list_in<std::string>(json, "mode"),
                        .block_keys = list_in<std::string>(json, "block_keys"),
                        .kernels = list_in<std::string>(json, "kernel"),
                        .sizes = sizes(json, "size"),
                        .nodes = list_in<unsigned>(json, "nodes"),
                        .full_copy = optional_in<bool>(json, "full_copy")};
    for (const std::string& name : list_in<std::string>(json, "direction")) {
      selection.directions.push_back(direction_named(name));
    }
    for (const std::uint64_t size : sizes(json, "least_size")) {
      selection.least_size = size;
    }
    for (const std::uint64_t size : sizes(json, "most_size")) {
      selection.most_size = size;
    }
    return selection;
  }

  Comparison comparison(const Json& json) const {
    const Json against = json.value("against", Json::object());
    return {selection(json.at("at")), selection(against), against.value("one_host", false),
            &figure_named(json.at("figure").get<std::string>())};
  }

  std::uint64_t unit_bytes_;
};

Paper paper_from(const Json& json) {
  Paper paper{.name = json.at("name"),
              .title = json.at("title"),
              .setting = list_in<std::string>(json, "setting"),
              .link = json.value("link", ""),
              .repeats = json.at("repeats"),
              .unit = json.at("unit"),
              .unit_bytes = json.at("unit_bytes")};
  const Reader reader(paper.unit_bytes);
  const Json usual{{"at", json.at("usual")}};
  for (const Json& study : json.at("studies")) {
    paper.studies.push_back(reader.study(inheriting(json.at("usual"), study)));
  }
  for (const Json& exhibit : json.at("exhibits")) {
    paper.exhibits.push_back(reader.exhibit(inheriting(usual, exhibit)));
  }
  for (const Json& claim : json.at("claims")) {
    paper.claims.push_back(reader.claim(inheriting(usual, claim)));
    if (const std::optional<double> above = optional_in<double>(claim, "crossover")) {
      paper.claims.back().crossover = Crossover{*above, paper.unit, paper.unit_bytes};
    }
  }
  if (json.contains("hardware")) {
    paper.hardware = reader.hardware(json.at("hardware"), json.at("usual"));
  }
  return paper;
}

}  // namespace

bool Selection::allows(const Configuration& configuration) const {
  const auto among = [](const auto& list, const auto& value) {
    return list.empty() || std::ranges::count(list, value) != 0;
  };
  return among(ciphers, configuration.cipher) && among(modes, configuration.mode) &&
         among(block_keys, configuration.block_keys) && among(kernels, configuration.kernel) &&
         among(directions, configuration.direction) && among(sizes, configuration.bytes) &&
         among(nodes, configuration.nodes) &&
         full_copy.value_or(false) == configuration.full_copy &&
         configuration.bytes >= least_size && configuration.bytes <= most_size;
}

Configuration Selection::applied_to(Configuration configuration) const {
  const auto set = [](auto& field, const auto& list) { field = list.empty() ? field : list[0]; };
  set(configuration.cipher, ciphers);
  set(configuration.mode, modes);
  set(configuration.block_keys, block_keys);
  set(configuration.kernel, kernels);
  set(configuration.direction, directions);
  set(configuration.bytes, sizes);
  set(configuration.nodes, nodes);
  configuration.full_copy = full_copy.value_or(configuration.full_copy);
  return configuration;
}

const std::vector<Paper>& papers() {
  static const std::vector<Paper> all = [] {
    constexpr std::string_view texts[] = {
#include "paper_texts.inc"
    };
    std::vector<Paper> read;
    for (const std::string_view text : texts) {
      read.push_back(paper_from(Json::parse(text)));
    }
    return read;
  }();
  return all;
}

}  // namespace counterchain
