#include "coordinator/experiment/reproduce.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/experiment/paper/judge.hpp"
#include "coordinator/experiment/present/exhibit.hpp"
#include "coordinator/experiment/present/overview.hpp"
#include "coordinator/experiment/present/reach.hpp"
#include "coordinator/experiment/present/timeline_plot.hpp"
#include "coordinator/experiment/security/security.hpp"

namespace counterchain {
namespace {

std::string describe_runs(const Plan& plan, const Testbed& testbed) {
  const std::vector<Configuration>& all = plan.configurations;
  const std::size_t simulated = std::ranges::count(all, true, &Configuration::simulated);
  const auto emulated = std::ranges::count_if(
      all, [](const Configuration& each) { return !each.simulated() && each.node_speed != 1; });
  std::string text = fmt::format("{} configurations, each timed {} time{}", all.size(),
                                 plan.repeats, plan.repeats == 1 ? "" : "s");
  if (simulated != all.size()) {
    text += fmt::format(
        "; {} measured on {}{}", all.size() - simulated,
        testbed.placement() == "cluster" ? "the cluster" : "this host, with no network",
        emulated == 0 ? "" : fmt::format(", {} of them with slower nodes emulated", emulated));
  }
  if (simulated != 0) {
    text +=
        fmt::format("; {} simulated, {}", simulated,
                    plan.link == no_link ? "as threads of one host" : "on a LAN of " + plan.link);
  }
  return text;
}

std::string describe_hardware(const Hardware& hardware, const Plan& plan, bool overridden) {
  return fmt::format(
      "Today's hardware is the nodes as they are; this host runs {} at {} MB/s with the {} kernel. "
      "The paper's hardware is this host at node speed {:g}, or {} MB/s. {}",
      scheme_name(hardware.reference), report::number(plan.host_rate / 1e6),
      hardware.reference.kernel, plan.paper_speed,
      report::number(plan.paper_speed * plan.host_rate / 1e6, 2),
      overridden ? "That is --node-speed, in place of our calibration." : hardware.basis);
}

Evidence evidence_at(double node_speed, std::vector<Outcome> outcomes, const Plan& plan) {
  std::erase_if(outcomes, [&](const Outcome& outcome) {
    const Configuration& of = outcome.configuration;
    return of.node_speed != node_speed || (of.simulated() && of.link != plan.link);
  });
  return {std::move(outcomes), plan.lacks_network};
}

// Adds to a section of the report, and prints the parts that the terminal shows too.
class Presenter {
 public:
  explicit Presenter(report::Section& section) : blocks_(section.blocks) {}

  void say(const std::string& text) {
    blocks_.emplace_back(text);
    print(report::wrapped(text) + "\n");
  }

  void show(const report::Table& table, const std::vector<report::Plot>& plots, bool printed) {
    blocks_.emplace_back(table);
    std::ranges::copy(plots, std::back_inserter(blocks_));
    if (printed) {
      print(report::as_text(table) + "\n");
    }
  }

 private:
  std::vector<report::Block>& blocks_;
};

PaperReport present(const Paper& paper, const Plan& plan, const ReproduceSettings& settings,
                    const std::vector<Outcome>& outcomes, const std::string& runs) {
  const Evidence today =
      paper.hardware ? evidence_at(1, outcomes, plan) : Evidence(outcomes, plan.lacks_network);
  const Evidence at_paper_speed = evidence_at(plan.paper_speed, outcomes, plan);
  const Evidence* own = paper.hardware ? &at_paper_speed : nullptr;

  report::Section section{paper.name + ": speed", {paper.setting.begin(), paper.setting.end()}};
  section.blocks.emplace_back(fmt::format("This run has {}.", runs));
  const std::string warning = oversubscription_warning(outcomes);
  if (!warning.empty()) {
    log::warning(warning);
    section.blocks.emplace_back(warning);
  }
  print(fmt::format("== {}\n\n", paper.name));
  Presenter presenter(section);
  if (paper.hardware) {
    presenter.say(describe_hardware(*paper.hardware, plan, settings.node_speed.has_value()));
  }
  const auto show_exhibits = [&](bool headline) {
    for (const Exhibit& exhibit : paper.exhibits) {
      if (exhibit.headline == headline) {
        const auto [table, plots] = render(paper, exhibit, today, own);
        presenter.show(table, plots, exhibit.in_terminal);
      }
    }
  };
  show_exhibits(true);
  if (paper.hardware && paper.hardware->reach) {
    if (const std::optional<Conclusion> conclusion = conclude(paper, plan.host_rate, outcomes)) {
      presenter.say(conclusion->text);
      presenter.show(conclusion->table, conclusion->plots, true);
    }
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.traced) {
      const bool slowed = outcome.configuration.node_speed != 1;
      section.blocks.emplace_back(
          timeline_plot(outcome, paper.name + (slowed ? "-timeline-own" : "-timeline")));
    }
  }
  show_exhibits(false);
  const Overview overview(outcomes);
  section.blocks.insert(section.blocks.end(),
                        {report::Details{overview.times()}, report::Details{overview.breakdown()}});

  PaperReport report{paper.name, {}, {section}};
  for (const SpeedClaim& claim : paper.claims) {
    Claim& judged = report.claims.emplace_back(judge(claim, today, own));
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

void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory) {
  std::vector<Plan> plans;
  std::uint64_t largest = 0;
  for (const Paper* paper : settings.papers) {
    Plan& series = plans.emplace_back(plan(*paper, settings, testbed));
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
    const std::string runs = describe_runs(plans[i], testbed);
    log::info(fmt::format("{}: {}", paper.name, runs));
    PaperReport& report = reports.emplace_back(
        present(paper, plans[i], settings, time_series(plans[i], workload, testbed, record), runs));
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
