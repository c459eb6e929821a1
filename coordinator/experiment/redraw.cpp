#include "coordinator/experiment/redraw.hpp"

#include <algorithm>

#include "common/base/names.hpp"
#include "coordinator/experiment/measure/rows.hpp"
#include "coordinator/experiment/paper/paper_reader.hpp"
#include "coordinator/experiment/present/review.hpp"
#include "coordinator/experiment/present/sweep_report.hpp"

namespace counterchain {
namespace {

std::vector<Outcome> outcomes_of(std::string_view paper, const SavedResults& saved) {
  std::vector<Outcome> outcomes;
  for (const SavedRuns& runs : saved.runs) {
    if (runs.paper == paper) {
      outcomes.push_back(runs.outcome);
    }
  }
  return outcomes;
}

// For a results.json without `papers`. Most of the slowed runs stood for the paper's hardware.
Setup setup_from_rows(const Paper& paper, const std::vector<Outcome>& outcomes,
                      const SavedResults& saved) {
  const auto placements = saved.circumstances.find("placement");
  const bool on_a_cluster =
      placements != saved.circumstances.end() && placements->second.contains("cluster");
  Setup setup{.lacks_network = !paper.link.empty() && !on_a_cluster};
  std::map<std::pair<std::string, double>, std::size_t> counts;
  for (const Outcome& outcome : outcomes) {
    ++counts[{outcome.configuration.link, outcome.configuration.node_speed}];
  }
  const bool has_both_kinds =
      std::erase_if(counts, [&](const auto& each) { return each.first.second == 1; }) != 0;
  if (paper.hardware && has_both_kinds && counts.size() > 1) {
    const auto [link, speed] =
        std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
    setup.own = {link, speed};
    setup.host_rate = paper.hardware->bytes_per_second / speed;
  }
  return setup;
}

void review_papers(const SavedResults& saved, const report::Directory& directory) {
  const JsonField summary(saved.summary, (directory.path() / "results.json").string());
  std::vector<std::pair<Paper, Setup>> all;
  for (const JsonField& each : summary.items("papers")) {
    all.emplace_back(read_paper(each.at("definition"), PaperUse::to_report),
                     setup_in(each.at("setup")));
  }
  for (const SavedRuns& runs : saved.runs) {
    if (std::ranges::none_of(all,
                             [&](const auto& each) { return each.first.name == runs.paper; })) {
      const Paper& paper = find_named(papers(), runs.paper, "paper");
      all.emplace_back(paper, setup_from_rows(paper, outcomes_of(runs.paper, saved), saved));
    }
  }
  const Json seed = saved.summary.value("seed", Json());
  Review review({.quick = summary.flag("quick"),
                 .seed = seed.is_number_unsigned() ? seed.get<std::uint64_t>() : 1,
                 .practrand_keys = summary.find("practrand_keys")
                                       ? summary.at("practrand_keys").count(0, 1000)
                                       : 0});
  for (const auto& [paper, setup] : all) {
    // An interrupted run may not have reached it.
    if (const std::vector<Outcome> outcomes = outcomes_of(paper.name, saved);
        !outcomes.empty() || paper.studies.empty()) {
      review.add(paper, setup, outcomes);
    }
  }
  // What the run itself found stays on record.
  if (!std::filesystem::exists(directory.path() / "claims.json")) {
    directory.write("claims.json", review.claims());
  }
  review.finish(saved.summary, directory);
}

}  // namespace

void redraw(const std::filesystem::path& path) {
  const SavedResults saved = read_results(path);
  if (saved.runs.empty() && !(saved.complete() && saved.summary.contains("papers"))) {
    throw_no_runs(path);
  }
  const report::Directory directory(path);
  if (saved.runs.empty() || !saved.runs.front().paper.empty()) {
    review_papers(saved, directory);
  } else {
    report_sweep(outcomes_of("", saved), saved.summary, directory);
  }
}

}  // namespace counterchain
