#include "coordinator/research/papers/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/research/measure/plotting.hpp"

namespace counterchain {
namespace {

void say(const std::string& text, std::vector<report::Block>& in) {
  in.emplace_back(text);
  print(report::wrapped(text) + "\n");
}

std::string describe_hardware(const Hardware& hardware, const Setup& setup) {
  const double speed = setup.own->node_speed;
  return fmt::format(
      "Today's hardware is the nodes as they are; this host runs {} at {} MB/s with the {} kernel. "
      "The paper's hardware is this host at node speed {:g}, or {} MB/s. {}",
      scheme_name(hardware.reference), report::number(setup.host_rate / 1e6),
      hardware.reference.kernel, speed, report::number(speed * setup.host_rate / 1e6, 2),
      setup.overridden ? "That is --node-speed, in place of our calibration." : hardware.basis);
}

void add_hardware(const Dossier& dossier, std::vector<report::Block>& to) {
  to.push_back(timeline_of(dossier.outcomes, dossier.paper.name + "-timeline-own", true));
  to.push_back(timeline_of(dossier.outcomes, dossier.paper.name + "-timeline", false));
  const std::optional<Reach>& reach = dossier.paper.hardware->reach;
  const auto [table, plots] = reach ? render(*reach, dossier) : Rendering();
  if (table.rows.empty()) {
    return;
  }
  const std::string text = fmt::format(
      "The paper's saving of {}% needs nodes that are slow beside their link. The table gives the "
      "node speeds at which ours reaches {}%, and at which the cluster still beats one such node "
      "working alone, with no network. This host does {} MB/s. {}",
      reach->reported, reach->least, report::number(dossier.setup.host_rate / 1e6, 2), reach->note);
  say(text, to);
  to.emplace_back(table);
  to.insert(to.end(), plots.begin(), plots.end());
  print(report::as_text(table) + "\n");
}

// The testbed that a paper's lead plot stands for.
report::Network network_of(const Dossier& dossier) {
  const std::optional<Platform>& own = dossier.setup.own;
  const Outcome& largest = *std::ranges::max_element(dossier.outcomes, {}, [&](const auto& each) {
    const Configuration& of = each.configuration;
    return std::tuple(own && own->ran(of), of.nodes, of.simulated() == dossier.setup.lacks_network);
  });
  const Configuration& of = largest.configuration;
  const bool has_real_link = !dossier.paper.link.empty() && !dossier.setup.lacks_network;
  const std::string real_link = has_real_link && !of.simulated() ? "network" : "";
  return {
      .coordinator = "coordinator",
      .link = of.has_simulated_link() ? of.link : real_link,
      .nodes = of.nodes,
      .node = own ? fmt::format("{} MB/s each",
                                report::number(of.node_speed * dossier.setup.host_rate / 1e6, 2))
                  : "one thread each",
      .caption = fmt::format("The testbed of {}, {}", dossier.paper.name, kind_of(largest))};
}

bool shows_the_paper(const report::Plot& plot) {
  return std::ranges::any_of(plot.series, &report::Series::reported);
}

std::string agreement_in(const Claim& claim) {
  if (claim.agreement.empty() || claim.agreement == "unclear") {
    return "";
  }
  return fmt::format(" Ours {}{} the paper's figure.", claim.agreement == "matches" ? "" : "is ",
                     claim.agreement);
}

report::Card card_for(const Claim& claim) {
  report::Card card{
      std::string(name_of(claim.finding)),
      claim.claim,
      {{"Paper", claim.reported}, {"Here", claim.observed + "." + agreement_in(claim)}},
      {{"Rule", claim.rule}}};
  const auto add = [](std::vector<report::Fact>& facts, const char* name, const std::string& text) {
    if (!text.empty()) {
      facts.push_back({name, text});
    }
  };
  add(claim.finding == Finding::confirmed ? card.folded : card.facts, "Hardware", claim.condition);
  add(card.folded, "Not judged", claim.asides);
  add(card.folded, "Source", claim.source);
  add(claim.finding == Finding::refuted ? card.facts : card.folded, "Note", claim.note);
  return card;
}

void print_finding(const Claim& claim) {
  constexpr std::size_t indent = 15;
  const std::string_view finding = name_of(claim.finding);
  const bool shows_condition = claim.finding != Finding::confirmed && !claim.condition.empty();
  print(report::wrapped(claim.claim, indent).replace(0, finding.size(), finding) +
        report::wrapped(
            fmt::format("Paper: {}. Here: {}.{}{}", claim.reported, claim.whole_observation(),
                        agreement_in(claim), shows_condition ? " " + claim.condition : ""),
            indent));
}

Claim judged(const Assertion& assertion, const Dossier& dossier, Auditor& auditor) {
  if (const auto* speed = std::get_if<SpeedTest>(&assertion.test)) {
    return judge(assertion.claim, *speed, dossier);
  }
  const auto* audit = std::get_if<AuditTest>(&assertion.test);
  return audit == nullptr ? assertion.claim : auditor.judge(assertion.claim, *audit);
}

constexpr std::string_view findings_method =
    "Each claim's rule is fixed before the run, in the paper's file, with the words that it comes "
    "from. Its figure is worked out in each round, from runs close in time, and its interval is "
    "for the median of those figures. An undecided claim is run again, and all its intervals "
    "together keep 95% confidence however long that goes on. Tables and plots use only the rounds "
    "that all of a paper's configurations ran.";
constexpr std::string_view findings_key =
    "Confirmed: the whole interval meets the rule, or counting or reasoning settles it. "
    "Conditional: it holds on some hardware that the paper does not rule out. Refuted: the whole "
    "interval fails the rule, on all the hardware tried that fits the paper. Inconclusive: the "
    "interval crosses the bound, or the host was too busy. Fitted: the figure was used to "
    "calibrate.";

}  // namespace

std::string describe_runs(const std::vector<Configuration>& configurations) {
  const std::size_t all = configurations.size();
  const std::size_t simulated = std::ranges::count(configurations, true, &Configuration::simulated);
  const auto emulated = std::ranges::count(configurations, true, &Configuration::emulated);
  std::string text = fmt::format("{} configuration{}", all, all == 1 ? "" : "s");
  if (simulated != all) {
    text += fmt::format(
        "; {} measured{}", all - simulated,
        emulated == 0 ? "" : fmt::format(", {} of them with slower nodes emulated", emulated));
  }
  return simulated == 0 ? text : fmt::format("{}; {} simulated", text, simulated);
}

std::vector<report::Block> Review::figures_of(const Dossier& dossier) {
  const Paper& paper = dossier.paper;
  std::vector<Configuration> all(dossier.outcomes.size());
  std::ranges::transform(dossier.outcomes, all.begin(), &Outcome::configuration);
  // The plots stand side by side, and the tables follow them all.
  std::vector<report::Block> blocks{fmt::format("This run has {}.", describe_runs(all))};
  std::vector<report::Block> tables;
  // The plot that best sets the paper against ours.
  std::optional<report::Plot> lead;
  bool is_headline = false;
  const auto add_exhibit = [&](const Exhibit& exhibit) {
    const auto [table, plots] = render(exhibit, dossier);
    if (table.rows.empty()) {
      return;
    }
    tables.emplace_back(report::Details{table});
    blocks.insert(blocks.end(), plots.begin(), plots.end());
    if (exhibit.in_terminal) {
      print(report::as_text(table) + "\n");
    }
    if (!plots.empty() && (!lead || (!shows_the_paper(*lead) && shows_the_paper(plots[0])))) {
      lead = plots[0];
      is_headline = exhibit.headline;
    }
  };
  std::vector<Exhibit> exhibits = paper.exhibits;
  const auto others = std::ranges::stable_partition(exhibits, &Exhibit::headline);
  std::for_each(exhibits.begin(), others.begin(), add_exhibit);
  if (dossier.own && paper.hardware) {
    add_hardware(dossier, blocks);
  }
  std::ranges::for_each(others, add_exhibit);
  if (lead && (page_.opening.empty() || (is_headline && !opens_with_a_headline_))) {
    page_.opening = {network_of(dossier), *lead};
    opens_with_a_headline_ = is_headline;
  }
  const Overview overview(dossier.outcomes);
  std::ranges::move(tables, std::back_inserter(blocks));
  blocks.emplace_back(report::Details{overview.times(paper.name + "-times")});
  blocks.emplace_back(report::Details{overview.breakdown(paper.name + "-breakdown")});
  return blocks;
}

void Review::add(const Paper& paper, const Setup& setup, const std::vector<Outcome>& outcomes) {
  print(fmt::format("== {}\n\n", paper.name));
  std::vector<report::Block> blocks(paper.setting.begin(), paper.setting.end());
  std::vector<report::Block> figures;
  if (const std::vector<Outcome> shared = in_shared_rounds(outcomes); !shared.empty()) {
    if (paper.hardware && setup.own) {
      say(describe_hardware(*paper.hardware, setup), blocks);
    }
    figures = figures_of({paper, setup, shared});
  }
  for (const std::string& warning : warnings_about(outcomes)) {
    log::warning(warning);
    blocks.emplace_back(warning);
  }

  const Dossier dossier(paper, setup, outcomes);
  Auditor auditor(settings_);
  report::Table table{.title = "The claims of " + paper.title,
                      .header = {"claim", "finding", "paper", "here"},
                      .name = paper.name + "-claims"};
  report::Score score{page_.sections.size(), paper.name, {}};
  for (const Finding finding : all_findings) {
    score.counts.emplace_back(name_of(finding), 0);
  }
  for (const Assertion& assertion : paper.claims) {
    const Claim claim = judged(assertion, dossier, auditor);
    print_finding(claim);
    blocks.emplace_back(card_for(claim));
    table.rows.push_back(
        {claim.claim, std::string(name_of(claim.finding)), claim.reported, claim.observed});
    claims_.push_back(json_of(claim, paper.name));
    ++score.counts.at(static_cast<std::size_t>(claim.finding)).second;
    ++counts_[claim.finding];
  }
  print("\n");
  std::ranges::move(figures, std::back_inserter(blocks));
  std::ranges::move(auditor.evidence(paper.name), std::back_inserter(blocks));
  page_.sections.push_back({paper.title, std::move(blocks)});
  page_.unshown.push_back(std::move(table));
  scores_.rows.push_back(std::move(score));
}

void Review::finish(const Json& summary, const report::Directory& directory) {
  std::vector<std::string> counts;
  counts.reserve(counts_.size());
  for (const auto& [finding, count] : counts_) {
    counts.push_back(fmt::format("{} {}", count, name_of(finding)));
  }
  page_.summary = fmt::format(
      "Claims in this {}run: {}{}.{} A finding follows from the rule stated with it, and does not "
      "say that the authors measured wrongly.",
      settings_.quick ? "quick " : "", counts.empty() ? "none" : "", fmt::join(counts, ", "),
      note_if_unfinished(summary));
  page_.opening.emplace_back(scores_);
  report::Section& method = page_.sections.emplace_back(method_section(summary));
  method.blocks.insert(method.blocks.begin(),
                       {std::string(findings_key), std::string(findings_method)});
  print(report::wrapped(page_.summary));
  publish(page_, directory);
}

}  // namespace counterchain
