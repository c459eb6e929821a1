#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/program/program.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/research/measure/difference.hpp"
#include "coordinator/research/measure/overview.hpp"

namespace counterchain {
namespace {

SavedResults runs_in(const std::string& directory) {
  SavedResults saved = read_results(directory);
  if (saved.runs.empty()) {
    throw_no_runs(directory);
  }
  return saved;
}

std::string first_run_of(const SavedResults& saved) {
  const Outcome& outcome = saved.runs.front().outcome;
  return fmt::format("{}, {} kernel, {}", describe(outcome.configuration),
                     outcome.configuration.kernel, timing_of(outcome));
}

// What is no part of a configuration, and yet is not the same in both.
Json changed_circumstances(const SavedResults& first, const SavedResults& second) {
  std::map<std::string, std::array<std::string, 2>> all;
  for (const std::size_t side : {0, 1}) {
    const SavedResults& saved = side == 0 ? first : second;
    for (const auto& [name, values] : saved.circumstances) {
      all[name].at(side) = fmt::format("{}", fmt::join(values, " and "));
    }
  }
  Json changed = Json::array();
  for (const auto& [name, values] : all) {
    if (values[0] != values[1]) {
      changed.push_back({{"name", name}, {"first", values[0]}, {"second", values[1]}});
    }
  }
  return changed;
}

std::string change_in(const Difference& difference) {
  std::string change;
  if (difference.differs()) {
    change = difference.ratio.value > 1 ? "slower" : "faster";
  }
  return difference.busy ? "busy host" : change;
}

bool may_hide_a_change(const Difference& difference) {
  const Estimate& ratio = difference.ratio;
  return !difference.busy && !difference.differs() && std::isfinite(ratio.high) &&
         std::max(ratio.high, 1 / ratio.low) > 1.2;
}

report::Table table_of_differences(const std::vector<Difference>& all) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(all.size());
  for (const Difference& each : all) {
    outcomes.push_back(each.first->outcome);
  }
  const Overview overview(outcomes);
  const Figure& ratio = figure_named("ratio");
  report::Table table{
      joined_by(": ", {"End to end, the second run over the first", overview.shared_traits()}) +
          ".",
      {"scheme", "size", "nodes", "first (ms)", "second (ms)", "ratio", "interval", "change"}};
  for (const Difference& each : all) {
    const Outcome& before = each.first->outcome;
    table.rows.push_back(
        {overview.name_for(before), size_name(before.configuration.size()),
         std::to_string(before.configuration.nodes), report::number(1e3 * each.first_seconds),
         report::number(1e3 * each.second_seconds), ratio.text(each.ratio.value),
         std::isinf(each.ratio.high)
             ? "-"
             : fmt::format("{}-{}", ratio.digits(each.ratio.low), ratio.digits(each.ratio.high)),
         change_in(each)});
  }
  return table;
}

std::string comparison_text(const SavedResults& first, const SavedResults& second,
                            const std::vector<Difference>& all) {
  std::string text = fmt::format(
      "{} of the {} shared configurations differ by over {:.0f}%. The intervals hold together with "
      "{:.0f}% confidence.",
      std::ranges::count_if(all, &Difference::differs), all.size(), 100 * least_change,
      100 * (1 - comparison_risk));
  const auto add = [&](std::size_t count, std::string_view words) {
    text += count == 0 ? "" : fmt::format(" {}: {}.", words, count);
  };
  add(std::ranges::count(all, true, &Difference::busy), "Not judged, since a host was busy");
  add(std::ranges::count_if(all,
                            [](const Difference& each) { return std::isinf(each.ratio.high); }),
      "Not judged, with a single run");
  add(std::ranges::count_if(all, may_hide_a_change),
      "Too noisy to rule out a change of 20%, without more repeats");
  add(first.runs.size() - all.size(), "Only in the first");
  add(second.runs.size() - all.size(), "Only in the second");
  for (const Json& each : changed_circumstances(first, second)) {
    const auto value = [&](const char* side) {
      const std::string words = each[side];
      return words.empty() ? "not given" : words;
    };
    text += fmt::format(" The {} was {}, and then {}.", each["name"].get<std::string>(),
                        value("first"), value("second"));
  }
  return fmt::format("{}\n{}", report::as_text(table_of_differences(all)), report::wrapped(text));
}

Json comparison_json(const SavedResults& first, const SavedResults& second,
                     const std::vector<Difference>& all) {
  Json json{{"differences", std::ranges::count_if(all, &Difference::differs)},
            {"only_in_first", first.runs.size() - all.size()},
            {"only_in_second", second.runs.size() - all.size()},
            {"circumstances", changed_circumstances(first, second)}};
  for (const Difference& each : all) {
    const Outcome& before = each.first->outcome;
    Json entry = fields_of(before.configuration, before.node_speed);
    entry.update({{"paper", each.first->paper},
                  {"first_seconds", each.first_seconds},
                  {"second_seconds", each.second_seconds},
                  {"ratio", each.ratio.value},
                  {"low", each.ratio.low},
                  {"high", each.ratio.high},
                  {"differs", each.differs()},
                  {"busy", each.busy}});
    json["configurations"].push_back(std::move(entry));
  }
  return json;
}

int run_compare(const Options& options) {
  if (options.operands().size() != 2) {
    throw Error(Failure::usage, "compare needs two directories of results",
                "such as `counterchain compare before after`");
  }
  const SavedResults first = runs_in(options.operands()[0]);
  const SavedResults second = runs_in(options.operands()[1]);
  const std::vector<Difference> all = differences(first, second);
  if (all.empty()) {
    throw Error(Failure::usage, "the two runs share no configuration",
                plain_text(fmt::format("the first starts with {}; the second with {}",
                                       first_run_of(first), first_run_of(second))));
  }
  print(options.is_on("json") ? json_text(comparison_json(first, second, all))
                              : comparison_text(first, second, all));
  return 0;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .synopsis = "DIR DIR [--json]",
          .summary = "Say which times differ between two runs",
          .examples = {"counterchain compare before after"},
          .everyday = {"json"},
          .options = {{"Output", {json_option}}},
          .max_operands = 2,
          .run = run_compare};
}

}  // namespace counterchain
