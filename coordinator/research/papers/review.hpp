#pragma once

#include "coordinator/research/measure/overview.hpp"
#include "coordinator/research/papers/judge.hpp"

namespace counterchain {

// A table, and the plots of it.
struct Rendering {
  report::Table table;
  std::vector<report::Plot> plots{};
};

// With our figures under the paper's own.
Rendering render(const Exhibit& exhibit, const Dossier& dossier);

// On which hardware a paper's result appears, and on which a cluster pays at all. It has no rows
// unless some link was timed at several node speeds.
Rendering render(const Reach& reach, const Dossier& dossier);

// Such as "120 configurations; 40 measured; 80 simulated".
std::string describe_runs(const std::vector<Configuration>& configurations);

// Judges papers one by one, prints their main tables and their findings, and gathers the report.
class Review {
 public:
  explicit Review(const audit::SecuritySettings& settings) : settings_(settings) {}

  void add(const Paper& paper, const Setup& setup, const std::vector<Outcome>& outcomes);
  // The content of claims.json.
  std::string claims() const { return json_text(claims_); }
  // `summary` is the content of results.json.
  void finish(const Json& summary, const report::Directory& directory);

 private:
  // Also prints those that the terminal shows.
  std::vector<report::Block> figures_of(const Dossier& dossier);

  audit::SecuritySettings settings_;
  Json claims_ = Json::array();
  std::map<Finding, unsigned> counts_;
  report::Page page_{"Counterchain: the papers, rerun"};
  report::Scores scores_;
  // The page opens with the first paper that has a headline, or else the first that has a plot.
  bool opens_with_a_headline_ = false;
};

}  // namespace counterchain
