#include "coordinator/experiment/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/experiment/exhibit.hpp"
#include "coordinator/experiment/judge.hpp"
#include "coordinator/experiment/overview.hpp"
#include "coordinator/experiment/security.hpp"

namespace counterchain {
namespace {

constexpr unsigned quick_repeats = 3;

bool has_network(const Testbed& testbed) { return testbed.placement() == "cluster"; }

bool lacks_network(const Paper& paper, const Testbed& testbed) {
  return !paper.link.empty() && !has_network(testbed);
}

std::string simulated_link(const Paper& paper, const ReproduceSettings& settings,
                           const Testbed& testbed) {
  if (paper.link.empty() && !has_network(testbed)) {
    return std::string(no_link);
  }
  if (!settings.link.empty()) {
    return settings.link;
  }
  return paper.link.empty() ? std::string(usual_link) : paper.link;
}

std::string describe_runs(const Series& series, const Testbed& testbed) {
  const std::vector<Configuration>& all = series.configurations;
  const std::size_t simulated = std::ranges::count(all, true, &Configuration::simulated);
  std::string text = fmt::format("{} configurations, each timed {} time{}", all.size(),
                                 series.repeats, series.repeats == 1 ? "" : "s");
  if (simulated != all.size()) {
    text += fmt::format("; {} measured on {}", all.size() - simulated,
                        has_network(testbed) ? "the cluster" : "this host, with no network");
  }
  if (simulated != 0) {
    const std::string& link = std::ranges::find(all, true, &Configuration::simulated)->link;
    text += fmt::format("; {} simulated, {}", simulated,
                        link == no_link ? "as threads of one host" : "on a LAN of " + link);
  }
  return text;
}

PaperReport rerun(const Paper& paper, const Series& series, Workload& workload, Testbed& testbed,
                  Record& record) {
  const std::string runs = describe_runs(series, testbed);
  log::info(fmt::format("{}: {}", paper.name, runs));
  const std::vector<Outcome> outcomes = time_series(series, workload, testbed, record);
  const Evidence evidence(outcomes, lacks_network(paper, testbed));

  report::Section section{paper.name + ": speed", {paper.setting.begin(), paper.setting.end()}};
  section.blocks.emplace_back(fmt::format("This run has {}.", runs));
  const std::string warning = oversubscription_warning(outcomes);
  if (!warning.empty()) {
    log::warning(warning);
    section.blocks.emplace_back(warning);
  }
  print(fmt::format("== {}\n\n", paper.name));
  for (const Exhibit& exhibit : paper.exhibits) {
    const auto [table, plots] = render(paper, exhibit, evidence);
    section.blocks.emplace_back(table);
    std::ranges::copy(plots, std::back_inserter(section.blocks));
    if (exhibit.in_terminal) {
      print(report::as_text(table) + "\n");
    }
  }
  const Overview overview(outcomes);
  section.blocks.insert(section.blocks.end(),
                        {report::Details{overview.times()}, report::Details{overview.breakdown()}});

  PaperReport report{paper.name, {}, {section}};
  for (const SpeedClaim& claim : paper.claims) {
    Claim& judged = report.claims.emplace_back(judge(claim, evidence));
    judged.observed += warning.empty() ? "" : "; some measured runs were oversubscribed";
  }
  return report;
}

std::string contrast(const Claim& claim) {
  return fmt::format("Paper: {}. Here: {}.", claim.reported, claim.observed);
}

void print_verdicts(const PaperReport& report) {
  constexpr std::size_t indent = 15;
  for (const Claim& claim : report.claims) {
    std::string text =
        report::wrapped(claim.claim, indent) + report::wrapped(contrast(claim), indent);
    const std::string_view verdict = name_of(claim.verdict);
    print(text.replace(0, verdict.size(), verdict));
  }
  print("\n");
}

void add_to_page(const Paper& paper, const PaperReport& report, report::Page& page) {
  report::Table table{paper.title, {"claim", "verdict", "paper", "here", "rule", "note"}};
  for (const Claim& claim : report.claims) {
    const std::string verdict(name_of(claim.verdict));
    table.rows.push_back(
        {claim.claim, verdict, claim.reported, claim.observed, claim.rule, claim.note});
    page.findings.push_back({verdict,
                             fmt::format("{}. {} {}", claim.claim, contrast(claim),
                                         claim.verdict == Verdict::does_not_hold ? claim.note : ""),
                             fmt::format("{} ({})", paper.title, paper.name)});
  }
  page.sections.push_back({paper.name + ": claims", {table}});
  std::ranges::copy(report.sections, std::back_inserter(page.sections));
}

std::string summary_of(const std::vector<PaperReport>& reports, bool quick) {
  std::map<Verdict, unsigned> counts;
  for (const PaperReport& report : reports) {
    for (const Claim& claim : report.claims) {
      ++counts[claim.verdict];
    }
  }
  return fmt::format(
      "Claims that hold in this {}run: {}; that do not: {}; that cannot be tested: {}. Each "
      "verdict follows from the rule stated with it. It speaks of this program on this hardware, "
      "and does not say that the authors measured wrongly on theirs.",
      quick ? "quick " : "", counts[Verdict::holds], counts[Verdict::does_not_hold],
      counts[Verdict::not_testable]);
}

}  // namespace

Series plan(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed) {
  // A simulated time needs a simulated baseline, so a paper is simulated whole or not at all.
  const bool simulate =
      lacks_network(paper, testbed) ||
      std::ranges::any_of(paper.studies, [&](const Paper::Study& study) {
        return study.grid.full_copy || std::ranges::max(study.grid.nodes) > testbed.nodes();
      });
  const unsigned own_repeats = settings.quick ? quick_repeats : paper.repeats;
  Series series{paper.name, {}, settings.repeats == 0 ? own_repeats : settings.repeats};
  for (const Paper::Study& study : paper.studies) {
    Grid grid = study.grid;
    grid.sizes = settings.quick ? study.quick_sizes : grid.sizes;
    grid.links = {"", simulated_link(paper, settings, testbed)};
    for (const Configuration& each : combinations(grid)) {
      const bool measurable = each.nodes <= testbed.nodes() && !each.full_copy;
      if ((each.simulated() ? simulate : measurable) &&
          std::ranges::count(series.configurations, each) == 0) {
        series.configurations.push_back(each);
      }
    }
  }
  return series;
}

void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory) {
  std::vector<Series> plans;
  std::uint64_t largest = 0;
  for (const Paper* paper : settings.papers) {
    Series& series = plans.emplace_back(plan(*paper, settings, testbed));
    series.configurations = runnable(series.configurations, testbed);
    largest = std::max(largest, largest_size(series.configurations));
  }
  check_memory_for(largest);
  Workload workload(seeded_data(largest, settings.seed), settings.seed);
  Record record(directory, testbed, settings.seed);

  std::vector<PaperReport> reports;
  report::Page page{"Counterchain: the papers, rerun"};
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const Paper& paper = *settings.papers[i];
    PaperReport& report = reports.emplace_back(rerun(paper, plans[i], workload, testbed, record));
    add_security_claims({settings.quick, settings.seed, settings.practrand_keys}, report);
    print_verdicts(report);
    add_to_page(paper, report, page);
    directory.write("claims.json", claims_json(reports));
  }
  record.finish();
  page.summary = summary_of(reports, settings.quick);
  page.sections.push_back(record.method());
  directory.write(page);
  print(report::wrapped(page.summary));
  log::info(fmt::format("the report is {}", (directory.path() / "report.html").string()));
}

}  // namespace counterchain
