#include "coordinator/research/papers/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/research/measure/plotting.hpp"
#include "coordinator/research/papers/claim_display.hpp"

namespace counterchain {
namespace {

std::string describe_hardware(const Hardware& hardware, const Setup& setup) {
  const double speed = setup.own->node_speed;
  return fmt::format(
      "Today's hardware is the nodes as they are. {}This host runs {} at {} MB/s with the {} "
      "kernel{}. "
      "The paper's hardware is this host at node speed {:g}, or {} MB/s. {}",
      setup.pays_per_call ? "We assume that the paper's nodes spent all their time in calls of the "
                            "block cipher, one after another and all alike. "
                          : "",
      scheme_name(hardware.reference), report::number(setup.host_rate / 1e6),
      hardware.reference.kernel, setup.pays_per_call ? " if no calls overlap" : "", speed,
      report::number(speed * setup.host_rate / 1e6, 2),
      setup.overridden ? "That is --node-speed, in place of our calibration." : hardware.basis);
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

Claim judged(const Assertion& assertion, const Dossier& dossier, Auditor& auditor) {
  Claim claim = assertion.claim;
  if (const auto* speed = std::get_if<SpeedTest>(&assertion.test)) {
    claim = judge(claim, *speed, dossier);
  } else if (const auto* audit = std::get_if<AuditTest>(&assertion.test)) {
    claim = auditor.judge(claim, *audit);
  }
  if (!claim.comparing.empty() && claim.estimate) {
    claim.observed = fmt::format("We compare {}. {}", claim.comparing, claim.observed);
    claim.brief = joined_by(", comparing ", {claim.brief, claim.comparing});
  }
  return claim;
}

constexpr std::string_view findings_method =
    "Each claim's rule is fixed before the run, in the paper's file, with the words that it comes "
    "from. Its figure is worked out in each round, from runs close in time, and its interval is "
    "for the median of those figures. An undecided claim is run again, and all its intervals "
    "together keep 95% confidence however long that goes on. Tables and plots use only the rounds "
    "that all of a paper's configurations ran.";
constexpr std::string_view brief_key =
    "Our own figures follow the claims in brackets. -v explains each finding, and prints every "
    "table.\n";
constexpr std::string_view terms_key =
    "End to end is the time of the whole job, with any network. Compute time is only what the "
    "busiest node spends in the cipher. A figure is measured on real nodes, emulated on real nodes "
    "that are slowed down, or simulated on a virtual clock.";

std::string hardware_key_for(const Setup& setup) {
  return fmt::format(
      "\"The paper's hardware\" is this host slowed to the speed that we assume for that paper's "
      "nodes. {} Its claims are judged there if they can be. \"Today\" is this host at its full "
      "speed.",
      setup.pays_per_call
          ? "We also assume that each call of the block cipher costs them the same, in any mode."
          : "In this run they overlap independent blocks as this host does, which counts against "
            "chained modes; a new run would not.");
}

void add_blocks(const auto& blocks, std::vector<report::Block>& to) {
  to.insert(to.end(), blocks.begin(), blocks.end());
}

}  // namespace

std::string describe_runs(const std::vector<Configuration>& configurations) {
  const std::size_t all = configurations.size();
  const std::size_t simulated = std::ranges::count(configurations, true, &Configuration::simulated);
  const auto emulated = std::ranges::count(configurations, true, &Configuration::emulated);
  std::string text = counted(all, "configuration");
  if (simulated != all) {
    text += fmt::format(
        "; {} measured{}", all - simulated,
        emulated == 0 ? "" : fmt::format(", {} of them with slower nodes emulated", emulated));
  }
  return simulated == 0 ? text : fmt::format("{}; {} simulated", text, simulated);
}

void Review::print_if_verbose(const std::string& text, Parts& parts) const {
  if (verbose_) {
    parts.printed.push_back(text);
  }
}

void Review::add_exhibits(const Dossier& dossier, Parts& parts) {
  // The plot that best sets the paper against ours.
  std::optional<report::Plot> lead;
  bool is_headline = false;
  std::vector<Exhibit> exhibits = dossier.paper.exhibits;
  std::ranges::stable_partition(exhibits, &Exhibit::headline);
  for (const Exhibit& exhibit : exhibits) {
    const auto [table, plots, brief] = render(exhibit, dossier);
    if (table.rows.empty()) {
      continue;
    }
    parts.tables.emplace_back(report::Details{table});
    add_blocks(plots, parts.figures);
    if (verbose_ || exhibit.in_terminal) {
      parts.printed.push_back(report::as_text(verbose_ ? table : brief));
    }
    if (!plots.empty() && (!lead || (!shows_the_paper(*lead) && shows_the_paper(plots[0])))) {
      lead = plots[0];
      is_headline = exhibit.headline;
    }
  }
  if (lead && (page_.opening.empty() || (is_headline && !opens_with_a_headline_))) {
    page_.opening = {network_of(dossier), *lead};
    opens_with_a_headline_ = is_headline;
  }
  const Overview overview(dossier.outcomes);
  parts.linked.emplace_back(report::Linked{overview.times(dossier.paper.name + "-times")});
  parts.linked.emplace_back(report::Linked{overview.breakdown(dossier.paper.name + "-breakdown")});
}

void Review::add_hardware(const Hardware& hardware, const Dossier& dossier, Parts& parts) {
  hardware_key_ = hardware_key_for(dossier.setup);
  const std::string description = describe_hardware(hardware, dossier.setup);
  parts.introduction.emplace_back(description);
  print_if_verbose(report::wrapped(description), parts);
  if (hardware.timeline) {
    parts.figures.push_back(timeline_of(dossier.outcomes, dossier.paper.name + "-timeline-own"));
  }
  const std::optional<Reach>& reach = hardware.reach;
  const Rendering rendering = reach ? render(*reach, dossier) : Rendering();
  if (rendering.table.rows.empty()) {
    return;
  }
  const std::string text = fmt::format(
      "The paper's saving of {}% needs nodes that are slow beside their link. The table gives the "
      "node speeds at which ours reaches {}%, and at which the cluster still beats one such node "
      "working alone, with no network. This host does {} MB/s. {}",
      reach->reported, reach->least, report::number(dossier.setup.host_rate / 1e6, 2), reach->note);
  parts.reach = {text, rendering.table};
  add_blocks(rendering.plots, parts.reach);
  print_if_verbose(report::wrapped(text) + "\n" + report::as_text(rendering.table), parts);
}

void Review::add_audits(const Paper& paper, Auditor& auditor, Parts& parts) const {
  const auto add_pictures = [&](const report::Gallery& pictures) {
    if (!pictures.images.empty()) {
      parts.audits.emplace_back(pictures);
    }
  };
  for (const AuditExhibit& exhibit : paper.audits) {
    const auto [table, plots, pictures] = auditor.render(exhibit, paper.name);
    if (!exhibit.note.empty()) {
      parts.audits.emplace_back(exhibit.note);
    }
    parts.audits.emplace_back(table);
    add_pictures(pictures);
    add_blocks(plots, parts.audits);
    print_if_verbose(report::as_text(table), parts);
  }
  add_pictures(auditor.cited_pictures());
  add_blocks(auditor.cited_tables(paper.name), parts.tables);
}

std::string Review::add_claims(const Dossier& dossier, Auditor& auditor, Parts& parts) {
  const Paper& paper = dossier.paper;
  report::Table table{.title = "The claims of " + paper.title,
                      .header = {"claim", "finding", "paper", "here"},
                      .name = paper.name + "-claims"};
  report::Score score{page_.sections.size(), paper.name, {}};
  for (const Finding finding : all_findings) {
    score.counts.emplace_back(name_of(finding), 0);
  }
  std::string lines;
  for (const Assertion& assertion : paper.claims) {
    const Claim claim = judged(assertion, dossier, auditor);
    lines += verbose_ ? lines_for(claim) : line_for(claim);
    parts.claims.emplace_back(card_for(claim));
    table.rows.push_back({claim.claim, std::string(name_of(claim.finding)), claim.reported,
                          joined_by(" ", {claim.observed, claim.certainty})});
    claims_.push_back(json_of(claim, paper.name));
    ++score.counts.at(static_cast<std::size_t>(claim.finding)).second;
    ++counts_[claim.finding];
  }
  parts.linked.emplace_back(report::Linked{table});
  scores_.rows.push_back(std::move(score));
  return lines;
}

void Review::add(const Paper& paper, const Setup& setup, const std::vector<Outcome>& outcomes) {
  Parts parts;
  report::Aside setting{"More on how we ran it", paper.setting};
  if (!setting.paragraphs.empty()) {
    parts.introduction.emplace_back(setting.paragraphs.front());
    setting.paragraphs.erase(setting.paragraphs.begin());
  }
  if (const std::vector<Outcome> shared = in_shared_rounds(outcomes); !shared.empty()) {
    const Dossier dossier(paper, setup, shared);
    add_exhibits(dossier, parts);
    if (paper.hardware && setup.own) {
      add_hardware(*paper.hardware, dossier, parts);
    }
    std::vector<Configuration> all(shared.size());
    std::ranges::transform(shared, all.begin(), &Outcome::configuration);
    setting.paragraphs.push_back(fmt::format("This run has {}.", describe_runs(all)));
  }
  add_blocks(warnings_about(outcomes), parts.introduction);
  if (!setting.paragraphs.empty()) {
    parts.introduction.emplace_back(setting);
  }
  std::ranges::copy(outcomes, std::back_inserter(outcomes_));

  Auditor auditor(settings_);
  const std::string lines = add_claims({paper, setup, outcomes}, auditor, parts);
  add_audits(paper, auditor, parts);
  parts.tables.emplace_back("These are only in files:");
  add_blocks(parts.linked, parts.tables);

  text_ += fmt::format("\n== {}{}{}\n{}", paper.name,
                       parts.printed.empty() ? "" : " == ", fmt::join(parts.printed, "\n"), lines);
  report::Section& section =
      page_.sections.emplace_back(report::Section{paper.title, parts.introduction});
  for (const auto& [heading, blocks] : {std::pair{"Claims", &parts.claims},
                                        {"Speed", &parts.figures},
                                        {"Where the result holds", &parts.reach},
                                        {"Security and other properties", &parts.audits},
                                        {"Tables", &parts.tables}}) {
    if (!blocks->empty()) {
      section.blocks.emplace_back(report::Heading{heading});
      add_blocks(*blocks, section.blocks);
    }
  }
}

void Review::finish(const Json& summary, const report::Directory& directory) {
  std::vector<std::string> counts;
  counts.reserve(counts_.size());
  for (const auto& [finding, count] : counts_) {
    counts.push_back(fmt::format("{} {}", count, name_of(finding)));
    page_.findings.push_back({std::string(name_of(finding)), std::string(meaning_of(finding))});
  }
  page_.summary = fmt::format("{} in this {}run{}{}.{}", counted(claims_.size(), "claim"),
                              settings_.quick ? "quick " : "", counts.empty() ? "" : ": ",
                              fmt::join(counts, ", "), note_if_unfinished(summary));
  print(fmt::format("{}\n{}{}{}", page_.summary, verbose_ ? "" : brief_key,
                    hardware_key_.empty() ? "" : report::wrapped(hardware_key_), text_));
  for (const std::string& warning : warnings_about(outcomes_)) {
    log::warning(warning);
  }

  if (!page_.opening.empty()) {
    const std::string name = std::get<report::Plot>(page_.opening.back()).name;
    for (report::Section& section : page_.sections) {
      std::erase_if(section.blocks, [&](const report::Block& block) {
        const auto* plot = std::get_if<report::Plot>(&block);
        return plot != nullptr && plot->name == name;
      });
    }
  }
  page_.findings_title = "What the findings mean";
  page_.opening.emplace_back(scores_);
  page_.opening.emplace_back(joined_by(" ", {terms_key, hardware_key_}));
  report::Section& method = page_.sections.emplace_back(method_section(summary));
  method.blocks.insert(method.blocks.begin(), std::string(findings_method));
  publish(page_, directory);
}

}  // namespace counterchain
