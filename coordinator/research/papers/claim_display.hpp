#pragma once

#include "coordinator/research/papers/paper.hpp"
#include "coordinator/research/report/page.hpp"

namespace counterchain {

// What the finding says of a claim, in a sentence or two.
std::string_view meaning_of(Finding finding);

report::Card card_for(const Claim& claim);

// For a terminal: one line, or all that its card has.
std::string line_for(const Claim& claim);
std::string lines_for(const Claim& claim);

}  // namespace counterchain
