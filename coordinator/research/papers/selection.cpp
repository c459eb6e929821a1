#include "coordinator/research/papers/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "common/crypto/cipher/variants.hpp"
#include "coordinator/pool/simulated_pool.hpp"

namespace counterchain {
namespace {

constexpr std::array<std::string_view, 8> list_keys{
    "cipher", "mode", "block_keys", "processes", "kernel", "direction", "size", "nodes"};

// Leaves the list as it is if the key is missing.
template <typename Value, typename Read>
void read_list(const JsonField& object, std::string_view key, std::vector<Value>& list, Read read) {
  constexpr std::size_t most_values = 256;
  if (const std::optional<JsonField> field = object.find(key)) {
    list = object.each(key, SIZE_MAX,
                       [&](const auto& item) { return static_cast<Value>(read(item)); });
    if (list.empty() || list.size() > most_values) {
      field->refuse(fmt::format("a list must have from 1 to {} values", most_values));
    }
  }
}

template <typename Table>
const auto& row_named(const Table& table, const JsonField& word) {
  const auto names = std::views::transform(table, [](const auto& row) { return row.name; });
  return table[word.among({names.begin(), names.end()})];
}

std::string cipher_in(const JsonField& item) {
  return item.parsed([](std::string_view name) { return std::string(cipher_named(name).name); });
}

std::string in_full(const Configuration& configuration) {
  return fmt::format("{}{}, {}, {} kernel{}", describe(configuration),
                     configuration.processes == 0
                         ? ""
                         : fmt::format(" with {} processes", configuration.processes),
                     name_of(configuration.direction), configuration.kernel,
                     configuration.full_copy ? ", full copy" : "");
}

}  // namespace

bool Selection::allows(const Configuration& configuration) const {
  const auto among = [](const auto& list, const auto& value) {
    return list.empty() || std::ranges::count(list, value) != 0;
  };
  const auto has_processes = [&](unsigned count) {
    Configuration other = configuration;
    other.processes = count;
    return in_usual_terms(other) == configuration;
  };
  return among(ciphers, configuration.cipher) && among(modes, configuration.mode) &&
         among(block_keys, configuration.block_keys) && among(kernels, configuration.kernel) &&
         among(directions, configuration.direction) && among(sizes, configuration.bytes) &&
         among(nodes, configuration.nodes) &&
         full_copy.value_or(false) == configuration.full_copy &&
         configuration.bytes >= least_size && configuration.bytes <= most_size &&
         (processes.empty() ? configuration.processes == 0
                            : std::ranges::any_of(processes, has_processes));
}

Configuration Selection::applied_to(Configuration configuration) const {
  const auto set = [](auto& field, const auto& list) { field = list.empty() ? field : list[0]; };
  set(configuration.cipher, ciphers);
  set(configuration.mode, modes);
  set(configuration.block_keys, block_keys);
  set(configuration.processes, processes);
  set(configuration.kernel, kernels);
  set(configuration.direction, directions);
  set(configuration.bytes, sizes);
  set(configuration.nodes, nodes);
  configuration.full_copy = full_copy.value_or(configuration.full_copy);
  return in_usual_terms(configuration);
}

Configuration in_usual_terms(Configuration configuration) {
  if (configuration.processes != 0 && (configuration.processes == configuration.usual_processes() ||
                                       !has_processes(configuration.mode))) {
    configuration.processes = 0;
  }
  return configuration;
}

std::vector<Comparison::Pair> Comparison::pairs_for(const Configuration& configuration) const {
  // Processes that were asked for stay, whatever the nodes become.
  Configuration from = configuration;
  if (const unsigned used = from.usual_processes();
      from.processes == 0 && std::ranges::count(at.processes, used) != 0) {
    from.processes = used;
  }
  std::vector<Pair> pairs{{configuration, against.applied_to(from)}};
  for (const Rival& rival : rivals) {
    pairs.push_back({rival.at.applied_to(from), rival.against.applied_to(from)});
  }
  return pairs;
}

std::vector<std::uint64_t> SelectionReader::sizes(const JsonField& object, std::string_view key,
                                                  std::vector<std::uint64_t> general) const {
  constexpr std::uint64_t largest = std::uint64_t{1} << 40;
  read_list(object, key, general, [&](const JsonField& item) {
    return unit_bytes_ * item.count(1, largest / unit_bytes_);
  });
  return general;
}

Selection SelectionReader::selection(const JsonField& object, Selection general,
                                     std::vector<std::string_view> other_keys) const {
  other_keys.insert(other_keys.begin(), {"full_copy", "least_size", "most_size"});
  other_keys.insert(other_keys.begin(), list_keys.begin(), list_keys.end());
  object.allow_only(other_keys);
  std::vector<std::vector<std::string>> ranges{general.ciphers};
  read_list(object, "cipher", ranges,
            [](const auto& item) { return item.parsed(ciphers_in_range); });
  auto named = std::views::join(ranges);
  general.ciphers.assign(named.begin(), named.end());
  read_list(object, "mode", general.modes,
            [](const auto& item) { return item.parsed(stored_mode); });
  read_list(object, "block_keys", general.block_keys,
            [](const auto& item) { return item.parsed(stored_block_keys); });
  read_list(object, "processes", general.processes,
            [](const JsonField& item) { return item.count(0, max_processes); });
  read_list(object, "kernel", general.kernels, [](const JsonField& item) { return item.text(); });
  read_list(object, "direction", general.directions,
            [](const JsonField& item) { return item.among({"encrypt", "decrypt"}); });
  read_list(object, "nodes", general.nodes,
            [](const JsonField& item) { return item.count(1, max_simulated_nodes); });
  general.sizes = sizes(object, "size", general.sizes);
  if (object.find("full_copy")) {
    general.full_copy = object.flag("full_copy");
  }
  const auto limit_in = [&](const JsonField& field) {
    return unit_bytes_ * field.count(0, (std::uint64_t{1} << 50) / unit_bytes_);
  };
  general.least_size = object.if_any("least_size", limit_in).value_or(general.least_size);
  general.most_size = object.if_any("most_size", limit_in).value_or(general.most_size);
  return general;
}

Selection SelectionReader::change(const JsonField& object, Selection general,
                                  std::vector<std::string_view> other_keys) const {
  for (const std::string_view key : list_keys) {
    if (object.items(key).size() > 1) {
      object.at(key).refuse("it must be one value here, not a list");
    }
  }
  // Nor a range.
  std::ranges::for_each(object.items("cipher"), cipher_in);
  for (const std::string_view key : {"least_size", "most_size"}) {
    if (object.find(key)) {
      object.at(key).refuse("it has no meaning here", "give one `size`");
    }
  }
  return selection(object, std::move(general), std::move(other_keys));
}

Comparison SelectionReader::comparison(const JsonField& object, Comparison general) const {
  if (const std::optional<JsonField> at = object.find("at")) {
    general.at = selection(*at, general.at);
  }
  if (const std::optional<JsonField> against = object.find("against")) {
    general.against = change(*against, general.against, {"one_host"});
    general.against_one_host = against->flag("one_host", general.against_one_host);
  }
  if (const std::optional<JsonField> figure = object.find("figure")) {
    general.figure = &row_named(figures(), *figure);
  }
  for (const JsonField& rival : object.items("rivals", 16)) {
    rival.allow_only({"at", "against"});
    general.rivals.push_back({change(rival.at("at")), change(rival.at("against"))});
  }
  return general;
}

SchemeNames scheme_in(const JsonField& object) {
  object.allow_only({"cipher", "mode", "block_keys", "processes"});
  SchemeNames names{cipher_in(object.at("cipher")), object.at("mode").parsed(stored_mode)};
  if (const std::optional<JsonField> field = object.find("block_keys")) {
    names.block_keys = field->parsed(stored_block_keys);
  }
  if (const std::optional<JsonField> field = object.find("processes")) {
    names.processes = static_cast<unsigned>(field->count(1, max_processes));
  }
  return object.blame([&] { return Scheme(names).names(); });
}

Metric metric_in(const JsonField& word) { return row_named(metrics, word); }

std::vector<Configuration> selected_by(const Selection& selection, const JsonField& place,
                                       const std::set<Configuration>& studied) {
  std::vector<Configuration> found;
  std::ranges::copy_if(studied, std::back_inserter(found),
                       [&](const Configuration& each) { return selection.allows(each); });
  if (found.empty()) {
    place.refuse(
        "it selects nothing that a study runs",
        "a study must have its scheme, nodes and size, which counts in the paper's `unit`");
  }
  // Each value must select something too, or else a claim would be judged on less than it says.
  const auto check = [&](std::string_view key, auto list) {
    Selection narrowed = selection;
    for (std::size_t index = 0; index < (selection.*list).size(); ++index) {
      narrowed.*list = {(selection.*list)[index]};
      if (std::ranges::none_of(found, [&](const auto& each) { return narrowed.allows(each); })) {
        place.refuse(fmt::format("{}[{}] selects nothing that a study runs", key, index));
      }
    }
  };
  check("cipher", &Selection::ciphers);
  check("mode", &Selection::modes);
  check("block_keys", &Selection::block_keys);
  check("processes", &Selection::processes);
  check("kernel", &Selection::kernels);
  check("direction", &Selection::directions);
  check("size", &Selection::sizes);
  check("nodes", &Selection::nodes);
  return found;
}

void check_comparison(const Comparison& comparison, const Metric& metric, const JsonField& place,
                      const std::set<Configuration>& studied) {
  const Figure& figure = *comparison.figure;
  if ((metric == cipher_calls) != (figure.kind == Figure::Kind::count) && !figure.is_pure_ratio()) {
    place.refuse(
        fmt::format("the figure '{}' does not go with the time '{}'", figure.name, metric.name));
  }
  bool has_baseline = comparison.against_one_host;
  for (const Configuration& each : selected_by(comparison.at, place, studied)) {
    for (const auto& [at, baseline] : comparison.pairs_for(each)) {
      has_baseline |= at != baseline;
      for (const Configuration& needed : {at, baseline}) {
        if (!studied.contains(needed)) {
          place.refuse(fmt::format("it needs {}, which no study runs", in_full(needed)));
        }
        if (metric == cipher_calls) {
          place.blame([&] { check_countable(needed); });
        }
      }
    }
  }
  if (has_baseline != figure.is_relative()) {
    place.refuse(fmt::format("the figure '{}' {} `against`", figure.name,
                             figure.is_relative() ? "needs another run in" : "takes no"));
  }
}

}  // namespace counterchain
