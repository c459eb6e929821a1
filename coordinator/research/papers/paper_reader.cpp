#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "common/base/text.hpp"
#include "coordinator/research/audit/audit.hpp"
#include "coordinator/research/papers/paper.hpp"
#include "coordinator/research/papers/scheme_traits.hpp"
#include "coordinator/research/papers/wording.hpp"
#include "coordinator/research/report/plot.hpp"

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
  std::string link = field.parsed(link_named);
  if (link == no_link) {
    field.refuse("it must be a speed", "a paper that ran on one host has no `link`");
  }
  return link;
}

double rate_in(const JsonField& field) { return field.number(1e4, 1e11); }

double number_in(const JsonField& field) { return field.number(); }

void allow_beside_the_words(const JsonField& object, std::vector<std::string_view> keys) {
  keys.insert(keys.begin(), {"claim", "reported", "source", "note", "comparing"});
  object.allow_only(keys);
}

Bounds bounds_in(const JsonField& object) {
  const Bounds bounds{object.if_any("least", number_in), object.if_any("most", number_in)};
  if (bounds.least && bounds.most && *bounds.least > *bounds.most) {
    object.refuse("`least` is more than `most`");
  }
  return bounds;
}

SpeedTest speed_test_in(const JsonField& object, const Comparison& comparison, Claim& claim) {
  SpeedTest test{.comparison = comparison,
                 .metric = metric_in(object.at("time")),
                 .each = object.flag("each"),
                 .value = object.if_any("value", number_in),
                 .crossover = object.if_any("crossover", number_in),
                 .rivals_name = object.find("rivals_name") ? object.text("rivals_name")
                                                           : "any other case compared"};
  claim.bounds = bounds_in(object);
  if (const std::optional<JsonField> rule = object.find("rule")) {
    test.rule =
        static_cast<SpeedTest::Rule>(rule->among({"matches", "at least as good", "fitted"}));
    if (claim.bounds.any()) {
      rule->refuse("give either a `rule`, or `least` and `most`");
    }
    const Bounds around = Bounds::around(object.at("value").number(), *comparison.figure);
    claim.bounds = test.rule == SpeedTest::Rule::fitted ? Bounds() : around;
    if (test.rule == SpeedTest::Rule::at_least_as_good) {
      (comparison.figure->more_is_better ? claim.bounds.most : claim.bounds.least).reset();
    }
  } else if (test.value && !claim.bounds.any()) {
    object.refuse("a `value` needs a `rule`, or `least` or `most`",
                  "to show a figure without judging it, put it in `reported`");
  }
  if (claim.reported.empty() && test.value) {
    claim.reported = fmt::format("{:g}{}", *test.value, comparison.figure->suffix);
  }
  return test;
}

AuditTest audit_test_in(const JsonField& object, Claim& claim) {
  allow_beside_the_words(object, {"scheme", "checks", "against", "beside", "least", "most"});
  const SchemeNames scheme = scheme_in(object.at("scheme"));
  const std::vector<std::string_view> names = audit::check_names();
  const auto check_in = [&](const JsonField& field) {
    std::string name(names[field.among(names)]);
    if (name == "logistic-paper-range" && scheme.block_keys != "logistic") {
      field.refuse("that check needs a scheme with logistic block keys");
    }
    return name;
  };
  AuditTest test{scheme, object.each("checks", names.size(), check_in),
                 object.if_any("against", scheme_in),
                 object.each("beside", most_choices, scheme_in)};
  if (test.checks.empty()) {
    object.at("checks").refuse("it names no check");
  }
  claim.bounds = bounds_in(object);
  return test;
}

void read_argument(const JsonField& object, Claim& claim) {
  allow_beside_the_words(object, {"argument", "finding", "observed"});
  constexpr std::array possible{Finding::confirmed, Finding::refuted, Finding::not_testable};
  claim.finding = possible.at(object.at("finding").among(
      {name_of(possible[0]), name_of(possible[1]), name_of(possible[2])}));
  claim.rule = sentence(object.at("argument").text());
  claim.observed = object.find("observed") ? sentence(object.text("observed")) : claim.rule;
  claim.brief = claim.finding == Finding::not_testable ? "" : "by argument";
  claim.timing = "argument";
}

class PaperReader {
 public:
  // The paper must have its unit already.
  PaperReader(const JsonField& root, Paper& paper, PaperUse use)
      : paper_(paper),
        selections_(paper.unit_bytes),
        usual_(root.find("usual") ? selections_.selection(root.at("usual"), {}) : Selection()),
        use_(use) {}

  // Adds its runs to the paper's.
  void study(const JsonField& object) {
    Selection lists = selections_.selection(object, usual_, {"quick_size"});
    if (lists.ciphers.empty() || lists.modes.empty() || lists.sizes.empty() ||
        lists.nodes.empty()) {
      object.refuse("a study needs `cipher`, `mode`, `size` and `nodes`, here or in `usual`");
    }
    if (lists.least_size != 0 || lists.most_size != Selection().most_size) {
      object.refuse("a study lists its sizes, and takes no `least_size` or `most_size`");
    }
    const Configuration shared{.padding = Padding::none,
                               .full_copy = lists.full_copy.value_or(false)};
    const auto add_to = [&](std::vector<Configuration>& runs) {
      std::set<Configuration> seen(runs.begin(), runs.end());
      for (const Configuration& each : combinations(lists, shared)) {
        check_runnable(each);
        if (seen.insert(in_usual_terms(each)).second) {
          runs.push_back(in_usual_terms(each));
        }
      }
      studied_.merge(seen);
    };
    object.blame([&] { add_to(paper_.studied); });
    lists.sizes = selections_.sizes(object, "quick_size", lists.sizes);
    object.blame([&] { add_to(paper_.quick); });
    if (studied_.size() > most_configurations) {
      object.refuse(fmt::format("the studies have over {} configurations", most_configurations));
    }
  }

  Exhibit exhibit(const JsonField& object) {
    object.allow_only({"title", "plot", "draw", "rows", "terminal", "headline", "time", "figure",
                       "at", "against", "printed_rows", "columns"});
    object.require("figure");
    Exhibit exhibit{
        .plot = new_stem(object, "plot"),
        .drawn = object.flag("draw", true),
        .title = object.at("title").text(),
        .rows_are_nodes = object.find("rows") && object.at("rows").among({"size", "nodes"}) == 1,
        .in_terminal = object.flag("terminal"),
        .headline = object.flag("headline"),
        .metric = object.if_any("time", metric_in)};
    const std::vector<std::uint64_t> rows = SelectionReader(1).sizes(object, "printed_rows");
    const Comparison general = selections_.comparison(object, {usual_});
    for (const JsonField& each : object.items("columns", most_choices)) {
      exhibit.columns.push_back(column(definition_of(each), general, rows, exhibit));
    }
    if (exhibit.columns.empty()) {
      object.at("columns").refuse("it has no column");
    }
    return exhibit;
  }

  AuditExhibit audit_exhibit(const JsonField& object) {
    object.allow_only({"title", "name", "note", "columns", "rows"});
    const auto column_in = [](const JsonField& column) {
      column.allow_only({"label", "scheme"});
      return AuditExhibit::Column{column.at("label").text(), scheme_in(column.at("scheme"))};
    };
    AuditExhibit exhibit{new_stem(object, "name"), object.at("title").text(), object.text("note"),
                         object.each("columns", most_choices, column_in)};
    for (const JsonField& row : object.items("rows", most_parts)) {
      exhibit.rows.push_back(audit_row(row, exhibit.columns));
    }
    if (exhibit.columns.empty() || exhibit.rows.empty()) {
      object.refuse("it needs `columns` and `rows`");
    }
    return exhibit;
  }

  Assertion claim(const JsonField& object) const {
    Assertion assertion{{.reported = object.text("reported"),
                         .source = object.text("source"),
                         .note = object.text("note")}};
    Claim& claim = assertion.claim;
    if (object.find("checks") || object.find("scheme")) {
      assertion.test = audit_test_in(object, claim);
    } else if (object.find("argument") || object.find("finding")) {
      read_argument(object, claim);
    } else {
      allow_beside_the_words(object, {"at", "against", "rivals", "figure", "time", "each", "value",
                                      "rule", "least", "most", "crossover", "rivals_name"});
      object.require("figure");
      const SpeedTest test = speed_test_in(object, selections_.comparison(object, {usual_}), claim);
      check_comparison(test.comparison, test.metric, object, studied_);
      assertion.test = test;
    }
    claim.claim = object.at("claim").text();
    claim.comparing = object.text("comparing");
    claim.reported = claim.reported.empty() ? "no figure" : claim.reported;
    return assertion;
  }

  Hardware hardware(const JsonField& object) const {
    object.allow_only(
        {"scheme", "bytes_per_second", "basis", "range", "emulated", "timeline", "reach"});
    Hardware hardware{.reference = selections_.change(object.at("scheme"), usual_).applied_to({}),
                      .bytes_per_second = rate_in(object.at("bytes_per_second")),
                      .basis = object.text("basis")};
    object.at("scheme").blame([&] { check_runnable(hardware.reference); });
    if (const std::optional<JsonField> range = object.find("range")) {
      // `calls` changes nothing: all of a paper's hardware pays for each cipher call.
      range->allow_only({"bytes_per_second", "link", "calls"});
      hardware.possible_rates = range->each("bytes_per_second", most_choices, rate_in);
      hardware.possible_links = range->each("link", most_choices, link_in);
    }
    for (const JsonField& each : object.items("emulated", most_parts)) {
      selected_by(hardware.emulated.emplace_back(selections_.selection(each, usual_)), each,
                  studied_);
    }
    if (const std::optional<JsonField> timeline = object.find("timeline")) {
      only_one(hardware.timeline.emplace(selections_.selection(*timeline, usual_)), *timeline);
    }
    hardware.reach = object.if_any("reach", [&](const JsonField& field) { return reach(field); });
    return hardware;
  }

 private:
  // Empty if the key is missing.
  std::string new_stem(const JsonField& object, std::string_view key) {
    std::string stem = object.if_any(key, stem_in).value_or("");
    if (!stem.empty() && !stems_.insert(stem).second) {
      object.at(key).refuse("another exhibit has that name");
    }
    return stem;
  }

  AuditExhibit::Row audit_row(const JsonField& object,
                              const std::vector<AuditExhibit::Column>& columns) {
    object.allow_only({"title", "measure", "check", "plot", "printed"});
    std::vector<std::string_view> names = audit::check_names();
    // That is many checks, and a cell holds one value.
    std::erase(names, "nist");
    std::ranges::transform(scheme_traits(), std::back_inserter(names), &SchemeTrait::name);
    const auto words_in = [](const JsonField& each) {
      return each.json().is_null() ? std::string() : each.text();
    };
    AuditExhibit::Row row{object.at("title").text(), object.text("measure"),
                          std::string(names[object.at("check").among(names)]),
                          new_stem(object, "plot"), object.each("printed", most_choices, words_in)};
    if (object.find("printed") && row.printed.size() != columns.size()) {
      object.at("printed").refuse(
          fmt::format("it has {} values, and `columns` has {}", row.printed.size(), columns.size()),
          "write null where the paper has none");
    }
    return row;
  }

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

  // A bare label stands for the latest column that had it.
  const JsonField& definition_of(const JsonField& column) {
    if (!column.json().is_string()) {
      return columns_.insert_or_assign(column.text("label"), column).first->second;
    }
    if (!columns_.contains(column.text())) {
      column.refuse("no column before it has that label");
    }
    return columns_.at(column.text());
  }

  Exhibit::Column column(const JsonField& object, const Comparison& general,
                         const std::vector<std::uint64_t>& rows, const Exhibit& exhibit) const {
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
      rows_run.insert(paper_.row_in(exhibit, each));
    }
    for (std::size_t row = 0; row < printed.size(); ++row) {
      if (!printed[row].json().is_null()) {
        if (!rows_run.contains(rows[row])) {
          printed[row].refuse("no study runs its row of `printed_rows`");
        }
        column.printed[rows[row]] = printed[row].number();
      }
    }
    check_comparison(column.comparison, exhibit.metric.value_or(end_to_end), object, studied_);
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
            object.each("links", most_choices, link_in),
            object.text("note")};
  }

  Paper& paper_;
  SelectionReader selections_;
  Selection usual_;
  PaperUse use_;
  std::set<Configuration> studied_;
  std::set<std::string> stems_;
  std::map<std::string, JsonField> columns_;
};

Paper paper_in(std::string_view text, const std::string& file) {
  const Json json = parse_object(text, file);
  return read_paper({json, file}, PaperUse::to_run);
}

}  // namespace

Paper read_paper(const JsonField& root, PaperUse use) {
  constexpr unsigned usual_repeats = 7;
  root.allow_only({"name", "title", "setting", "link", "repeats", "unit", "unit_bytes", "usual",
                   "studies", "hardware", "exhibits", "audits", "claims"});
  Paper paper{
      .name = stem_in(root.at("name")),
      .title = root.at(root.find("title") ? "title" : "name").text(),
      .setting = root.each("setting", most_parts, [](const auto& each) { return each.text(); }),
      .link = root.if_any("link", link_in).value_or(""),
      .repeats = root.find("repeats")
                     ? static_cast<unsigned>(root.at("repeats").count(1, most_repeats))
                     : usual_repeats};
  paper.definition = root.json();
  if (root.find("unit") || root.find("unit_bytes")) {
    paper.unit = root.at("unit").text();
    paper.unit_bytes = root.at("unit_bytes").count(1, 1024 * mebibyte);
  }
  PaperReader reader(root, paper, use);
  for (const JsonField& study : root.items("studies", most_parts)) {
    reader.study(study);
  }
  paper.exhibits =
      root.each("exhibits", most_parts, std::bind_front(&PaperReader::exhibit, &reader));
  paper.audits =
      root.each("audits", most_parts, std::bind_front(&PaperReader::audit_exhibit, &reader));
  paper.claims = root.each("claims", most_parts, std::bind_front(&PaperReader::claim, &reader));
  if (const std::optional<JsonField> hardware = root.find("hardware")) {
    if (paper.link.empty()) {
      hardware->refuse("only a paper with a `link` has it", "--node-speed slows any paper's nodes");
    }
    paper.hardware = reader.hardware(*hardware);
  }
  if (paper.studied.empty() && paper.claims.empty()) {
    root.refuse("it has neither `studies` nor `claims`");
  }
  return paper;
}

const std::vector<Paper>& papers() {
  static const std::vector<Paper> all = [] {
    constexpr std::string_view texts[] = {
#include "paper_texts.inc"
    };
    std::vector<Paper> read;
    for (const std::string_view text : texts) {
      read.push_back(paper_in(text, "a built-in paper"));
    }
    return read;
  }();
  return all;
}

Paper load_paper(const std::string& path) {
  return paper_in(text_of(read_text_file(path).view()), path);
}

}  // namespace counterchain
