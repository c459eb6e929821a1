#pragma once

#include "coordinator/experiment/paper/paper.hpp"
#include "coordinator/experiment/paper/selection_reader.hpp"

namespace counterchain {

// An entry of a paper's `claims`, whose `at` inherits from `usual`.
Assertion read_claim(const JsonField& object, const SelectionReader& reader, const Selection& usual,
                     const std::set<Configuration>& studied);

}  // namespace counterchain
