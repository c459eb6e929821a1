#include "coordinator/research/papers/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/names.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "coordinator/research/papers/review.hpp"

namespace counterchain {
namespace {

// Further rounds, of only the runs that open claims rest on.
void run_until_decided(const Paper& paper, const Setup& setup, double budget, Runner& runner) {
  constexpr unsigned most_further_rounds = 500;
  double deadline = HUGE_VAL;
  for (unsigned round = 0; budget > 0 && round < most_further_rounds; ++round) {
    const std::vector<Outcome> outcomes = runner.outcomes();
    const Undecided undecided = undecided_in({paper, setup, outcomes});
    // The budget starts once every claim has an interval, so that a slow host gets one too.
    if (!undecided.lacks_rounds) {
      deadline = std::min(deadline, wall_seconds() + budget);
    }
    const std::set<Configuration>& wanted = undecided.configurations;
    if (wanted.empty() || wall_seconds() > deadline) {
      break;
    }
    log::status(fmt::format("{}: round {}, of {} runs for undecided claims", paper.name,
                            runner.rounds() + 1, wanted.size()));
    runner.run_again(wanted);
  }
  log::status({});
}

Json json_of(const Setup& setup) {
  const auto of = [](const Platform& platform) {
    return Json{{"link", platform.link}, {"node_speed", platform.node_speed}};
  };
  Json json{{"lacks_network", setup.lacks_network}};
  if (setup.own) {
    json.update({{"own", of(*setup.own)},
                 {"range", Json::array()},
                 {"host_rate", setup.host_rate},
                 {"overridden", setup.overridden},
                 {"pays_per_call", setup.pays_per_call}});
  }
  for (const Platform& platform : setup.range) {
    json["range"].push_back(of(platform));
  }
  return json;
}

Platform platform_in(const JsonField& object) {
  return {object.at("link").text(), object.at("node_speed").number(0)};
}

Setup setup_in(const JsonField& object) {
  return {.lacks_network = object.flag("lacks_network"),
          .own = object.if_any("own", platform_in),
          .range = object.each("range", SIZE_MAX, platform_in),
          .host_rate = object.find("own") ? object.at("host_rate").number(1) : 0,
          .overridden = object.flag("overridden"),
          .pays_per_call = object.flag("pays_per_call")};
}

// For a results.json without `papers`. Most of the slowed runs stood for the paper's hardware.
Setup setup_from_rows(const Paper& paper, const SavedResults& saved) {
  const auto placements = saved.circumstances.find("placement");
  const bool on_a_cluster =
      placements != saved.circumstances.end() && placements->second.contains("cluster");
  Setup setup{.lacks_network = !paper.link.empty() && !on_a_cluster};
  std::map<std::pair<std::string, double>, std::size_t> counts;
  for (const Outcome& outcome : saved.outcomes_of(paper.name)) {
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

// All that `report` needs beside the rows.
Json fields_for(const ReproduceSettings& settings, const std::vector<Plan>& plans) {
  Json fields{{"quick", settings.quick}, {"practrand_keys", settings.practrand_keys}};
  for (std::size_t i = 0; i < plans.size(); ++i) {
    fields["papers"].push_back(
        {{"setup", json_of(plans[i].setup)}, {"definition", settings.papers[i].definition}});
  }
  return fields;
}

}  // namespace

void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory) {
  std::vector<Plan> plans;
  std::uint64_t largest = 0;
  for (const Paper& paper : settings.papers) {
    Plan& series = plans.emplace_back(plan(paper, settings, testbed));
    series.configurations = runnable(series.configurations, testbed);
    largest = std::max(largest, largest_size(series.configurations));
  }
  check_memory_for(largest);
  Workload workload(seeded_data(largest, settings.seed), settings.seed);
  Record record(directory, testbed, {.seed = settings.seed, .fields = fields_for(settings, plans)});

  Review review({settings.quick, settings.seed, settings.practrand_keys}, settings.verbose);
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const Paper& paper = settings.papers[i];
    log::detail(fmt::format("{}: {}; {}", paper.name, describe_runs(plans[i].configurations),
                            counted(plans[i].repeats, "round")));
    Runner runner(plans[i], workload, testbed, record);
    runner.run_planned();
    run_until_decided(paper, plans[i].setup, settings.budget, runner);
    const std::vector<Outcome> outcomes = runner.outcomes();
    record.add_outcomes(paper.name, in_shared_rounds(outcomes));
    review.add(paper, plans[i].setup, outcomes);
    directory.write("claims.json", review.claims());
  }
  record.finish();
  review.finish(record.summary(), directory);
}

void review_saved(const SavedResults& saved, const report::Directory& directory, bool verbose) {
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
      all.emplace_back(paper, setup_from_rows(paper, saved));
    }
  }
  const Json seed = saved.summary.value("seed", Json());
  Review review(
      {.quick = summary.flag("quick"),
       .seed = seed.is_number_unsigned() ? seed.get<std::uint64_t>() : 1,
       .practrand_keys =
           summary.find("practrand_keys") ? summary.at("practrand_keys").count(0, 1000) : 0},
      verbose);
  for (const auto& [paper, setup] : all) {
    // An interrupted run may not have reached it.
    if (const std::vector<Outcome> outcomes = saved.outcomes_of(paper.name);
        !outcomes.empty() || paper.studied.empty()) {
      review.add(paper, setup, outcomes);
    }
  }
  // What the run itself found stays on record.
  if (!std::filesystem::exists(directory.path() / "claims.json")) {
    directory.write("claims.json", review.claims());
  }
  review.finish(saved.summary, directory);
}

}  // namespace counterchain
