#include "coordinator/experiment/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "coordinator/experiment/paper/judge.hpp"
#include "coordinator/experiment/present/paper_figures.hpp"
#include "coordinator/experiment/present/review.hpp"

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

  Review review({settings.quick, settings.seed, settings.practrand_keys});
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const Paper& paper = settings.papers[i];
    log::info(fmt::format("{}: {}; {} round{}", paper.name, describe_runs(plans[i].configurations),
                          plans[i].repeats, plans[i].repeats == 1 ? "" : "s"));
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

}  // namespace counterchain
