#pragma once

#include "common/program/options.hpp"
#include "coordinator/analysis/statistics.hpp"
#include "coordinator/report/json.hpp"

// What the two forms of `analyze` share.
namespace counterchain {

// Its entropy and chi-square.
Json fields_of(const Histogram& histogram);
std::string lines_of(const Histogram& histogram);

void analyze_image(const Options& options);

}  // namespace counterchain
