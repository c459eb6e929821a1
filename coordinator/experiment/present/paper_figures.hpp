#pragma once

#include "coordinator/experiment/paper/evidence.hpp"
#include "coordinator/report/page.hpp"

namespace counterchain {

// What a paper's section of the report has, beside its claims.
struct PaperFigures {
  // These go before the claims.
  std::vector<report::Block> introduction{};
  std::vector<report::Block> blocks{};
  // The plot that best sets the paper against ours.
  std::optional<report::Plot> lead{};
  bool is_headline = false;
};

// Prints the parts that the terminal shows too.
PaperFigures figures_of(const Paper& paper, const Setup& setup,
                        const std::vector<Outcome>& outcomes);

// The testbed that its lead plot stands for.
report::Network network_of(const Dossier& dossier, const std::vector<Outcome>& outcomes);

// Such as "120 configurations; 40 measured; 80 simulated".
std::string describe_runs(const std::vector<Configuration>& configurations);

}  // namespace counterchain
