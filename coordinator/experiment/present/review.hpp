#pragma once

#include "coordinator/experiment/paper/setup.hpp"
#include "coordinator/experiment/present/method.hpp"
#include "coordinator/experiment/security/auditor.hpp"

namespace counterchain {

// Judges papers one by one, prints their main tables and their verdicts, and gathers the report.
class Review {
 public:
  explicit Review(const SecuritySettings& settings) : settings_(settings) {}

  void add(const Paper& paper, const Setup& setup, const std::vector<Outcome>& outcomes);
  // The content of claims.json.
  std::string claims() const { return json_text(claims_); }
  // `summary` is the content of results.json.
  void finish(const Json& summary, const report::Directory& directory);

 private:
  SecuritySettings settings_;
  Json claims_ = Json::array();
  std::map<Finding, unsigned> counts_;
  report::Page page_{"Counterchain: the papers, rerun"};
  report::Scores scores_;
  // Of the first paper that has a headline, or else of the first that has a plot.
  std::vector<report::Block> opening_;
  bool opens_with_a_headline_ = false;
};

}  // namespace counterchain
