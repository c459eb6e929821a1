#include "coordinator/report/summary_html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "coordinator/report/html.hpp"

namespace counterchain::report {
namespace {

std::string facts_html(const std::vector<Fact>& facts) {
  std::string html;
  for (const Fact& fact : facts) {
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", escaped(fact.name), escaped(fact.text));
  }
  return html.empty() ? "" : "<dl>" + html + "</dl>";
}

std::string folded_html(const std::vector<Fact>& facts) {
  std::string names;
  for (const Fact& fact : facts) {
    names += (names.empty() ? "" : " · ") + escaped(fact.name);
  }
  return facts.empty()
             ? ""
             : fmt::format("<details><summary>{}</summary>{}</details>", names, facts_html(facts));
}

std::string nodes_html(unsigned nodes) {
  constexpr unsigned most_boxes = 8;
  const auto box = [](unsigned number) { return fmt::format("<span>{}</span>", number); };
  const bool elided = nodes > most_boxes;
  std::string html;
  for (unsigned number = 1; number <= (elided ? most_boxes - 2 : nodes); ++number) {
    html += box(number);
  }
  return elided ? html + "<i>…</i>" + box(nodes) : html;
}

}  // namespace

std::string card_html(const Card& card) {
  return fmt::format(R"(<div class="finding card">{}<div><strong>{}</strong>{}{}</div></div>)",
                     badge_html(card.label), escaped(card.text), facts_html(card.facts),
                     folded_html(card.folded));
}

std::string network_html(const Network& network) {
  return fmt::format(
      R"(<figure class="network"><div class="coordinator">{}</div><div class="switch">{}</div>)"
      R"(<div class="nodes">{}</div><div>{}</div><figcaption>{}</figcaption></figure>)",
      escaped(network.coordinator), network.link.empty() ? "shared memory" : escaped(network.link),
      nodes_html(network.nodes), escaped(network.node), escaped(network.caption));
}

std::string scores_html(const Scores& scores) {
  std::vector<std::string_view> labels;
  std::set<std::string_view> used;
  std::string rows;
  for (const Score& score : scores.rows) {
    std::string bar;
    for (const auto& [label, count] : score.counts) {
      if (std::ranges::count(labels, label) == 0) {
        labels.emplace_back(label);
      }
      if (count != 0) {
        used.insert(label);
        bar += fmt::format(R"(<b{0} style="flex-grow:{1}" title="{1} {2}">{1}</b>)",
                           class_for(label), count, escaped(label));
      }
    }
    rows += fmt::format(R"(<a href="#section{0}" title="{1}">{1}</a><div class="bar">{2}</div>)",
                        score.section + 1, escaped(score.title), bar);
  }
  std::string legend;
  for (const std::string_view label : labels) {
    legend += used.contains(label) ? badge_html(label) : "";
  }
  return fmt::format(R"(<div class="scores">{}<div class="legend">{}</div></div>)", rows, legend);
}

}  // namespace counterchain::report
