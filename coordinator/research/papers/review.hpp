#pragma once

#include "coordinator/research/measure/overview.hpp"
#include "coordinator/research/papers/auditor.hpp"
#include "coordinator/research/papers/judge.hpp"

namespace counterchain {

// A table, and the plots of it.
struct Rendering {
  report::Table table;
  std::vector<report::Plot> plots{};
  // An exhibit's main figures, in a few lines.
  report::Table brief{};
};

// With our figures under the paper's own, and at most one plot.
Rendering render(const Exhibit& exhibit, const Dossier& dossier);

// On which hardware a paper's result appears, and on which a cluster pays at all. It has no rows
// unless some link was timed at several node speeds.
Rendering render(const Reach& reach, const Dossier& dossier);

// Such as "120 configurations; 40 measured; 80 simulated".
std::string describe_runs(const std::vector<Configuration>& configurations);

// Judges papers one by one. At the end it prints the findings, and writes the report.
class Review {
 public:
  // Unless `verbose`, it prints only the main tables, and one line for each claim.
  Review(const audit::SecuritySettings& settings, bool verbose)
      : settings_(settings), verbose_(verbose) {}

  void add(const Paper& paper, const Setup& setup, const std::vector<Outcome>& outcomes);
  // The content of claims.json.
  std::string claims() const { return json_text(claims_); }
  // `summary` is the content of results.json.
  void finish(const Json& summary, const report::Directory& directory);

 private:
  // What one paper's section has, under each of its headings.
  struct Parts {
    std::vector<report::Block> introduction;
    std::vector<report::Block> claims;
    std::vector<report::Block> figures;
    std::vector<report::Block> reach;
    std::vector<report::Block> audits;
    std::vector<report::Block> tables;
    std::vector<report::Block> linked;
    // The tables and prose that the terminal shows.
    std::vector<std::string> printed;
  };

  void add_exhibits(const Dossier& dossier, Parts& parts);
  void add_hardware(const Hardware& hardware, const Dossier& dossier, Parts& parts);
  void add_audits(const Paper& paper, Auditor& auditor, Parts& parts) const;
  // Gives their lines for the terminal.
  std::string add_claims(const Dossier& dossier, Auditor& auditor, Parts& parts);
  void print_if_verbose(const std::string& text, Parts& parts) const;

  audit::SecuritySettings settings_;
  bool verbose_;
  Json claims_ = Json::array();
  std::map<Finding, unsigned> counts_;
  std::vector<Outcome> outcomes_;
  // What the terminal shows after the tally.
  std::string text_;
  report::Page page_{"Counterchain: the papers, rerun"};
  report::Scores scores_;
  // Empty unless a paper has hardware.
  std::string hardware_key_;
  // The page opens with the first paper that has a headline, or else the first that has a plot.
  bool opens_with_a_headline_ = false;
};

}  // namespace counterchain
