#pragma once

#include <map>

#include "coordinator/analysis/audit/audit.hpp"

// The avalanche check against the number of rounds.
namespace counterchain::audit {

// Of one cipher with one size of key.
struct BiasCurve {
  std::string cipher;
  unsigned usual_rounds = 0;
  double noise_floor = 0;
  std::map<unsigned, const Check*> by_rounds{};
};

const Check& avalanche_in(const Audit& audit);

// They point into the audits. A cipher whose rounds cannot be set has none.
std::vector<BiasCurve> bias_curves(std::span<const Audit> audits);

// Nothing if there are not two points to compare.
std::optional<report::Plot> bias_plot(const std::vector<BiasCurve>& curves);

// Where the bias sinks into the noise, in a sentence.
std::string reading_of(const BiasCurve& curve);

}  // namespace counterchain::audit
