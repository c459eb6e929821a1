#pragma once

#include "coordinator/analysis/audit/audit.hpp"

// The avalanche check against the number of rounds, for each cipher whose rounds can be set.
namespace counterchain::audit {

// Nothing if there are not two points to compare.
std::optional<report::Plot> bias_plot(std::span<const Audit> audits);

// Where each cipher's bias sinks into the noise.
std::vector<report::Finding> bias_findings(std::span<const Audit> audits);

}  // namespace counterchain::audit
