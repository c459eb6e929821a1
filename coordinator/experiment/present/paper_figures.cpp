#include "coordinator/experiment/present/paper_figures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/experiment/present/exhibit.hpp"
#include "coordinator/experiment/present/method.hpp"
#include "coordinator/experiment/present/overview.hpp"
#include "coordinator/experiment/present/reach.hpp"
#include "coordinator/experiment/present/timeline_plot.hpp"

namespace counterchain {
namespace {

std::string describe_hardware(const Hardware& hardware, const Setup& setup, double node_speed) {
  return fmt::format(
      "Today's hardware is the nodes as they are; this host runs {} at {} MB/s with the {} kernel. "
      "The paper's hardware is this host at node speed {:g}, or {} MB/s. {}",
      scheme_name(hardware.reference), report::number(setup.host_rate / 1e6),
      hardware.reference.kernel, node_speed, report::number(node_speed * setup.host_rate / 1e6, 2),
      setup.overridden ? "That is --node-speed, in place of our calibration." : hardware.basis);
}

class Gatherer {
 public:
  Gatherer(const Dossier& dossier, const std::vector<Outcome>& outcomes)
      : dossier_(dossier), paper_(dossier.paper), outcomes_(outcomes) {}

  PaperFigures gather() {
    figures_.introduction = {paper_.setting.begin(), paper_.setting.end()};
    if (outcomes_.empty()) {
      return figures_;
    }
    introduce_runs();
    add_exhibits(true);
    if (dossier_.own && paper_.hardware) {
      add_hardware(*paper_.hardware);
    }
    add_exhibits(false);
    const Overview overview(outcomes_);
    tables_.insert(tables_.end(),
                   {report::Details{overview.times(paper_.name + "-times")},
                    report::Details{overview.breakdown(paper_.name + "-breakdown")}});
    std::ranges::move(tables_, std::back_inserter(figures_.blocks));
    return figures_;
  }

 private:
  static void say(const std::string& text, std::vector<report::Block>& in) {
    in.emplace_back(text);
    print(report::wrapped(text) + "\n");
  }

  void introduce_runs() {
    if (paper_.hardware && dossier_.setup.own) {
      say(describe_hardware(*paper_.hardware, dossier_.setup, dossier_.setup.own->node_speed),
          figures_.introduction);
    }
    std::vector<Configuration> all(outcomes_.size());
    std::ranges::transform(outcomes_, all.begin(), &Outcome::configuration);
    figures_.blocks.emplace_back(fmt::format("This run has {}.", describe_runs(all)));
  }

  // The plots stand side by side, and the tables follow them all.
  void add_exhibits(bool headline) {
    for (const Exhibit& exhibit : paper_.exhibits) {
      if (exhibit.headline != headline) {
        continue;
      }
      const auto [table, plots] = render(exhibit, dossier_);
      if (table.rows.empty()) {
        continue;
      }
      tables_.emplace_back(report::Details{table});
      std::ranges::copy(plots, std::back_inserter(figures_.blocks));
      if (exhibit.in_terminal) {
        print(report::as_text(table) + "\n");
      }
      if (!plots.empty() &&
          (!figures_.lead || (!shows_the_paper(*figures_.lead) && shows_the_paper(plots[0])))) {
        figures_.lead = plots[0];
        figures_.is_headline = headline;
      }
    }
  }

  static bool shows_the_paper(const report::Plot& plot) {
    return std::ranges::any_of(plot.series, &report::Series::reported);
  }

  void add_hardware(const Hardware& hardware) {
    for (const bool slowed : {true, false}) {
      const auto traced = std::ranges::find_if(outcomes_, [&](const Outcome& each) {
        return each.traced && (each.configuration.node_speed != 1) == slowed;
      });
      figures_.blocks.push_back(
          timeline_of(traced == outcomes_.end() ? nullptr : &*traced,
                      paper_.name + (slowed ? "-timeline-own" : "-timeline")));
    }
    const std::optional<Conclusion> conclusion =
        hardware.reach ? conclude(paper_.name, *hardware.reach, dossier_.setup.host_rate, outcomes_)
                       : std::nullopt;
    if (conclusion) {
      say(conclusion->text, figures_.blocks);
      figures_.blocks.emplace_back(conclusion->table);
      std::ranges::copy(conclusion->plots, std::back_inserter(figures_.blocks));
      print(report::as_text(conclusion->table) + "\n");
    }
  }

  const Dossier& dossier_;
  const Paper& paper_;
  const std::vector<Outcome>& outcomes_;
  PaperFigures figures_;
  std::vector<report::Block> tables_;
};

}  // namespace

PaperFigures figures_of(const Paper& paper, const Setup& setup,
                        const std::vector<Outcome>& outcomes) {
  const std::vector<Outcome> shared = in_shared_rounds(outcomes);
  const Dossier dossier(paper, setup, shared);
  PaperFigures figures = Gatherer(dossier, shared).gather();
  for (const std::string& warning : warnings_about(outcomes)) {
    log::warning(warning);
    figures.introduction.emplace_back(warning);
  }
  return figures;
}

report::Network network_of(const Dossier& dossier, const std::vector<Outcome>& outcomes) {
  const std::optional<Platform>& own = dossier.setup.own;
  const Outcome& largest = *std::ranges::max_element(outcomes, {}, [&](const Outcome& each) {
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

std::string describe_runs(const std::vector<Configuration>& configurations) {
  const std::size_t all = configurations.size();
  const std::size_t simulated = std::ranges::count(configurations, true, &Configuration::simulated);
  const auto emulated = std::ranges::count_if(configurations, [](const Configuration& each) {
    return !each.simulated() && each.node_speed != 1;
  });
  std::string text = fmt::format("{} configuration{}", all, all == 1 ? "" : "s");
  if (simulated != all) {
    text += fmt::format(
        "; {} measured{}", all - simulated,
        emulated == 0 ? "" : fmt::format(", {} of them with slower nodes emulated", emulated));
  }
  return simulated == 0 ? text : fmt::format("{}; {} simulated", text, simulated);
}

}  // namespace counterchain
