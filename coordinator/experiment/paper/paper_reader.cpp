#include "coordinator/experiment/paper/paper_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "coordinator/experiment/paper/call_count.hpp"
#include "coordinator/experiment/paper/claim_reader.hpp"
#include "coordinator/report/plot.hpp"

namespace counterchain {
namespace {

constexpr std::size_t most_parts = 200;
constexpr std::size_t most_choices = 16;
constexpr std::size_t most_configurations = 5000;

// It goes into the names of files.
std::string stem_in(const JsonField& field) {
  constexpr std::size_t longest = 60;
  std::string name = field.text();
  if (name.empty() || name.size() > longest || name[0] == '-' || report::file_stem(name) != name) {
    field.refuse(
        fmt::format("it must be 1 to {} letters, digits and dashes, such as my-paper", longest));
  }
  return name;
}

std::string link_in(const JsonField& field) {
  const std::string text = field.text();
  std::string link = field.blame([&] { return link_named(text); });
  if (link == no_link) {
    field.refuse("it must be a speed", "a paper that ran on one host has no `link`");
  }
  return link;
}

std::vector<std::string> links_in(const JsonField& object, std::string_view key) {
  std::vector<std::string> links;
  std::ranges::transform(object.items(key, most_choices), std::back_inserter(links), link_in);
  return links;
}

double rate_in(const JsonField& field) { return field.number(1e4, 1e11); }

class PaperReader {
 public:
  PaperReader(const JsonField& root, std::uint64_t unit_bytes, PaperUse use)
      : selections_(unit_bytes),
        usual_(root.find("usual") ? selections_.selection(root.at("usual"), {}) : Selection()),
        use_(use) {}

  Paper::Study study(const JsonField& object) {
    const Selection lists = selections_.selection(object, usual_, {"quick_size"});
    if (lists.ciphers.empty() || lists.modes.empty() || lists.sizes.empty() ||
        lists.nodes.empty()) {
      object.refuse("a study needs `cipher`, `mode`, `size` and `nodes`, here or in `usual`");
    }
    if (lists.least_size != 0 || lists.most_size != Selection().most_size) {
      object.refuse("a study lists its sizes, and takes no `least_size` or `most_size`");
    }
    Grid grid{.ciphers = lists.ciphers,
              .modes = lists.modes,
              .sizes = lists.sizes,
              .nodes = lists.nodes,
              .padding = Padding::none,
              .full_copy = lists.full_copy.value_or(false)};
    const auto take = [](auto& list, const auto& given) { list = given.empty() ? list : given; };
    take(grid.block_keys, lists.block_keys);
    take(grid.processes, lists.processes);
    take(grid.kernels, lists.kernels);
    take(grid.directions, lists.directions);
    Paper::Study study{grid, grid.sizes};
    take(study.quick_sizes, selections_.sizes(object, "quick_size"));
    for (const std::vector<std::uint64_t>& sizes : {study.grid.sizes, study.quick_sizes}) {
      grid.sizes = sizes;
      object.blame([&] {
        for (const Configuration& each : combinations(grid)) {
          check_runnable(each);
          studied_.insert(in_usual_terms(each));
        }
      });
    }
    if (studied_.size() > most_configurations) {
      object.refuse(fmt::format("the studies have over {} configurations", most_configurations));
    }
    return study;
  }

  Exhibit exhibit(const JsonField& object) {
    object.allow_only({"title", "plot", "rows", "terminal", "headline", "time", "figure", "at",
                       "against", "printed_rows", "columns"});
    object.require("figure");
    Exhibit exhibit{
        .plot = object.find("plot") ? stem_in(object.at("plot")) : "",
        .title = object.at("title").text(),
        .rows_are_nodes = object.find("rows") && object.at("rows").among({"size", "nodes"}) == 1,
        .in_terminal = object.flag("terminal"),
        .headline = object.flag("headline")};
    if (!exhibit.plot.empty() && !plots_.insert(exhibit.plot).second) {
      object.at("plot").refuse("another exhibit has that name");
    }
    if (const std::optional<JsonField> time = object.find("time")) {
      exhibit.metric = metric_in(*time);
    }
    const std::vector<std::uint64_t> rows =
        (exhibit.rows_are_nodes ? SelectionReader(1) : selections_).sizes(object, "printed_rows");
    const Comparison general = selections_.comparison(object, {usual_});
    for (const JsonField& each : object.items("columns", most_choices)) {
      exhibit.columns.push_back(column(each, general, rows, exhibit.rows_are_nodes));
      check_comparison(exhibit.columns.back().comparison, exhibit.metric.value_or(end_to_end), each,
                       studied_);
    }
    if (exhibit.columns.empty()) {
      object.at("columns").refuse("it has no column");
    }
    return exhibit;
  }

  Assertion claim(const JsonField& object) const {
    return read_claim(object, selections_, usual_, studied_);
  }

  Hardware hardware(const JsonField& object) const {
    object.allow_only(
        {"scheme", "bytes_per_second", "basis", "range", "emulated", "timeline", "reach"});
    Hardware hardware{.reference = selections_.change(object.at("scheme"), usual_).applied_to({}),
                      .bytes_per_second = rate_in(object.at("bytes_per_second")),
                      .basis = object.text("basis")};
    object.at("scheme").blame([&] { check_runnable(hardware.reference); });
    if (const std::optional<JsonField> range = object.find("range")) {
      range->allow_only({"bytes_per_second", "link", "calls"});
      std::ranges::transform(range->items("bytes_per_second", most_choices),
                             std::back_inserter(hardware.possible_rates), rate_in);
      hardware.possible_links = links_in(*range, "link");
      hardware.may_cost_only_calls = range->flag("calls");
      if (hardware.may_cost_only_calls) {
        range->at("calls").blame([&] { std::ranges::for_each(studied_, check_countable); });
      }
    }
    for (const JsonField& each : object.items("emulated", most_parts)) {
      selected_by(hardware.emulated.emplace_back(selections_.selection(each, usual_)), each,
                  studied_);
    }
    if (const std::optional<JsonField> timeline = object.find("timeline")) {
      only_one(hardware.timeline.emplace(selections_.selection(*timeline, usual_)), *timeline);
    }
    if (const std::optional<JsonField> reach = object.find("reach")) {
      hardware.reach = this->reach(*reach);
    }
    return hardware;
  }

 private:
  void check_runnable(const Configuration& configuration) const {
    const Scheme scheme = configuration.scheme();
    if (scheme.mode().padded && configuration.bytes % scheme.cipher().block_size != 0) {
      throw Error(Failure::usage,
                  fmt::format("{} is not whole blocks of {}", size_name(configuration.bytes),
                              scheme_name(configuration)));
    }
    if (use_ == PaperUse::to_run && configuration.kernel != auto_kernel &&
        std::ranges::count(scheme.cipher().kernels, configuration.kernel, &Kernel::name) == 0) {
      throw Error(Failure::usage,
                  fmt::format("{} has no kernel '{}' on this host", configuration.cipher,
                              configuration.kernel),
                  "`counterchain schemes` lists the kernels, and `auto` is the fastest");
    }
  }

  Exhibit::Column column(const JsonField& object, const Comparison& general,
                         const std::vector<std::uint64_t>& rows, bool rows_are_nodes) const {
    object.allow_only({"label", "at", "against", "printed"});
    Exhibit::Column column{object.at("label").text(), selections_.comparison(object, general)};
    const std::vector<JsonField> printed = object.items("printed");
    if (object.find("printed") && printed.size() != rows.size()) {
      object.at("printed").refuse(
          fmt::format("it has {} values, and `printed_rows` has {}", printed.size(), rows.size()),
          "write null where the paper has none");
    }
    std::set<std::uint64_t> rows_run;
    for (const Configuration& each : selected_by(column.comparison.at, object, studied_)) {
      rows_run.insert(rows_are_nodes ? each.nodes : each.bytes);
    }
    for (std::size_t row = 0; row < printed.size(); ++row) {
      if (!printed[row].json().is_null()) {
        if (!rows_run.contains(rows[row])) {
          printed[row].refuse("no study runs its row of `printed_rows`");
        }
        column.printed[rows[row]] = printed[row].number();
      }
    }
    return column;
  }

  Configuration only_one(const Selection& selection, const JsonField& place) const {
    const std::vector<Configuration> found = selected_by(selection, place, studied_);
    if (found.size() != 1) {
      place.refuse(fmt::format("it must select one configuration, not {}", found.size()));
    }
    return found.front();
  }

  Reach reach(const JsonField& object) const {
    object.allow_only({"at", "against", "reported", "least", "links", "note"});
    const Comparison saving =
        selections_.comparison(object, {.at = usual_, .figure = &figure_named("reduction")});
    check_comparison(saving, end_to_end, object, studied_);
    const auto [at, baseline] = saving.pairs_for(only_one(saving.at, object)).front();
    return {at,
            baseline,
            object.at("reported").number(0, 100),
            object.at("least").number(0, 100),
            links_in(object, "links"),
            object.text("note")};
  }

  SelectionReader selections_;
  Selection usual_;
  PaperUse use_;
  std::set<Configuration> studied_;
  std::set<std::string> plots_;
};

}  // namespace

Paper read_paper(const JsonField& root, PaperUse use) {
  constexpr unsigned usual_repeats = 7;
  root.allow_only({"name", "title", "setting", "link", "repeats", "unit", "unit_bytes", "usual",
                   "studies", "hardware", "exhibits", "claims"});
  Paper paper{.name = stem_in(root.at("name")),
              .title = root.at(root.find("title") ? "title" : "name").text(),
              .link = root.find("link") ? link_in(root.at("link")) : "",
              .repeats = root.find("repeats")
                             ? static_cast<unsigned>(root.at("repeats").count(1, most_repeats))
                             : usual_repeats};
  paper.definition = root.json();
  for (const JsonField& paragraph : root.items("setting", most_parts)) {
    paper.setting.push_back(paragraph.text());
  }
  if (root.find("unit") || root.find("unit_bytes")) {
    paper.unit = root.at("unit").text();
    paper.unit_bytes = root.at("unit_bytes").count(1, 1024 * mebibyte);
  }
  PaperReader reader(root, paper.unit_bytes, use);
  for (const JsonField& study : root.items("studies", most_parts)) {
    paper.studies.push_back(reader.study(study));
  }
  for (const JsonField& exhibit : root.items("exhibits", most_parts)) {
    paper.exhibits.push_back(reader.exhibit(exhibit));
  }
  for (const JsonField& claim : root.items("claims", most_parts)) {
    paper.claims.push_back(reader.claim(claim));
  }
  if (const std::optional<JsonField> hardware = root.find("hardware")) {
    if (paper.link.empty()) {
      hardware->refuse("only a paper with a `link` has it", "--node-speed slows any paper's nodes");
    }
    paper.hardware = reader.hardware(*hardware);
  }
  if (paper.studies.empty() && paper.claims.empty()) {
    root.refuse("it has neither `studies` nor `claims`");
  }
  return paper;
}

}  // namespace counterchain
