#include <fmt/format.h>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "coordinator/research/audit/distinguisher/margin.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain::audit {
namespace {

std::string_view kind_of(const Witness& witness) {
  return witness.kind == Witness::Kind::integral ? "integral" : "differential";
}

unsigned rounds_distinguished(const Margin& margin) {
  const Margin::Step* last = margin.last_distinguished();
  return last == nullptr ? 0 : last->rounds;
}

Json witness_as_json(const Margin::Step* step, std::size_t block_size) {
  if (step == nullptr || !step->witness) {
    return nullptr;
  }
  const Witness& witness = *step->witness;
  return {{"kind", kind_of(witness)},
          {"rounds", step->rounds},
          {"difference", witness.difference.hex(block_size)},
          {"mask", witness.mask.hex(block_size)},
          {"correlation", witness.correlation},
          {"samples", witness.samples},
          {"p_value", witness.p_value}};
}

Json margin_as_json(const Margin& margin, std::uint64_t seed) {
  const std::size_t block = margin.cipher->block_size;
  Json json{{"cipher", margin.cipher->name},
            {"rounds", margin.rounds},
            {"distinguished", rounds_distinguished(margin)},
            {"witness", witness_as_json(margin.last_distinguished(), block)},
            {"seed", seed}};
  for (const Margin::Step& step : margin.steps) {
    json["steps"].push_back({{"rounds", step.rounds},
                             {"witness", witness_as_json(&step, block)},
                             {"tested", step.is_tested},
                             {"note", step.note}});
  }
  return json;
}

report::Table steps_table(const Margin& margin) {
  report::Table table{.title = fmt::format("What tells {} from random", margin.cipher->name),
                      .header = {"Rounds", "Witness", "Input difference", "Output mask",
                                 "Correlation", "Confirmed on"},
                      .name = fmt::format("margin-{}", margin.cipher->name)};
  for (const auto& [rounds, witness, note, is_tested] : margin.steps) {
    if (!witness) {
      table.rows.push_back(
          {std::to_string(rounds), is_tested ? "none" : "not tested", "-", "-", "-", "-"});
      continue;
    }
    table.rows.push_back(
        {std::to_string(rounds), std::string(kind_of(*witness)),
         witness->difference.hex(margin.cipher->block_size),
         witness->mask.hex(margin.cipher->block_size), report::number(witness->correlation),
         witness->kind == Witness::Kind::integral
             ? fmt::format("{} sets of 2^{}", witness->samples, witness->difference.count())
             : fmt::format("2^{} pairs", std::countr_zero(witness->samples))});
  }
  return table;
}

report::Plot margin_plot(std::span<const Margin> margins) {
  report::Plot plot{.name = "margin",
                    .title = "The witness's correlation against the rounds",
                    .x = {.label = "rounds", .least = 0.5},
                    .y = {.label = "size of the correlation", .logarithmic = true, .most = 1.5},
                    .notes = {"A line ends where the search finds no more, which proves nothing."}};
  unsigned most = 1;
  double faintest = 0.1;
  for (const Margin& margin : margins) {
    report::Series& series =
        plot.series.emplace_back(report::Series{std::string(margin.cipher->name)});
    for (const auto& [rounds, witness, note, is_tested] : margin.steps) {
      most = std::max(most, rounds);
      if (witness) {
        series.points.push_back({static_cast<double>(rounds), std::abs(witness->correlation)});
        faintest = std::min(faintest, series.points.back().y);
      }
    }
  }
  plot.x.most = most + 0.5;
  plot.y.least = faintest / 2;
  for (unsigned rounds = 1; rounds <= most; ++rounds) {
    plot.x.ticks.push_back({static_cast<double>(rounds), std::to_string(rounds)});
  }
  return plot;
}

}  // namespace

void publish(std::span<const Margin> margins, std::uint64_t seed,
             const report::Directory& directory) {
  const std::string caveat =
      "Each count of the rounds that can be told from random is a lower bound: published attacks "
      "reach "
      "further, with more data, wider differences and masks, and guesses of key bits.";
  report::Page page{.title = "Rounds that can be told from random",
                    .summary = fmt::format("{} The seed is {}.", caveat, seed),
                    .sections = {{"The climb", {margin_plot(margins)}}}};
  Json json = Json::array();
  std::string text;
  std::string headlines;
  for (const Margin& margin : margins) {
    json.push_back(margin_as_json(margin, seed));
    const report::Table table = steps_table(margin);
    std::vector<report::Block>& blocks = page.sections.front().blocks;
    blocks.emplace_back(table);
    text += report::as_text(table);
    for (const auto& [rounds, witness, note, is_tested] : margin.steps) {
      if (!note.empty()) {
        const std::string line = fmt::format("At rounds={}: {}", rounds, note);
        blocks.emplace_back(line);
        text += report::wrapped(line);
      }
    }
    text += "\n";
    const std::string headline = fmt::format("{}: {} of {} rounds", margin.cipher->name,
                                             rounds_distinguished(margin), margin.rounds);
    headlines += headline + "\n";
    const Margin::Step* last = margin.last_distinguished();
    page.findings.push_back(
        {"", last == nullptr || !last->witness
                 ? headline + "."
                 : headline + ". " + describe(*last->witness, margin.cipher->block_size)});
  }
  log::status("");
  directory.remove_results();
  directory.write("margin.json", json_text(json));
  directory.write(page);
  log::info("wrote " + (directory.path() / "report.html").string());
  print(text + report::wrapped(caveat) + headlines);
}

}  // namespace counterchain::audit
