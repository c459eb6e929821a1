#pragma once

#include "coordinator/experiment/measure/difference.hpp"

namespace counterchain {

// What `compare` prints. Both throw a usage error if the runs share no configuration.
std::string comparison_text(const SavedResults& first, const SavedResults& second);
Json comparison_json(const SavedResults& first, const SavedResults& second);

}  // namespace counterchain
