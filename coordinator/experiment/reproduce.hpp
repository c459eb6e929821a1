#pragma once

#include "coordinator/experiment/paper.hpp"
#include "coordinator/experiment/runner.hpp"

namespace counterchain {

struct ReproduceSettings {
  std::vector<const Paper*> papers{};
  // Few repeats and small sizes.
  bool quick = false;
  // Zero for each paper's own.
  unsigned repeats = 0;
  std::uint64_t seed = 1;
  // Of a simulated network. Empty for each paper's own.
  std::string link{};
  // Zero for the usual number.
  std::size_t practrand_keys = 0;
};

// What the testbed can measure of a paper, and simulations of the rest.
Series plan(const Paper& paper, const ReproduceSettings& settings, const Testbed& testbed);

// Reruns the papers, prints their main tables and their verdicts, and fills the directory.
void reproduce(const ReproduceSettings& settings, Testbed& testbed,
               const report::Directory& directory);

}  // namespace counterchain
