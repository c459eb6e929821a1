#pragma once

#include "coordinator/research/measure/runner.hpp"
#include "coordinator/research/papers/evidence.hpp"

namespace counterchain {

struct ReproduceSettings {
  std::vector<Paper> papers{};
  // Few repeats and small sizes.
  bool quick = false;
  // Zero for each paper's own.
  unsigned repeats = 0;
  // The seconds that a paper may spend on further rounds for its undecided claims.
  double budget = 0;
  std::uint64_t seed = 1;
  // Of a simulated network. Empty for each paper's own.
  std::string link{};
  double latency = usual_latency;
  // In place of each paper's own.
  std::optional<double> node_speed{};
  // Zero for the usual number.
  std::size_t practrand_keys = 0;
  // Prints every table, and all that is known of each claim.
  bool verbose = false;
};

// A paper's runs.
struct Plan : Series {
  Setup setup{};
};

// What the testbed can measure of a paper, and simulations of the rest.
Plan plan(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed);

// Reruns the papers, prints their main tables and their findings, and fills the directory.
void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory);

// Judges the papers of a saved run again, and makes its report.
void review_saved(const SavedResults& saved, const report::Directory& directory, bool verbose);

}  // namespace counterchain
