#pragma once

#include "coordinator/report/page.hpp"

namespace counterchain::report {

// The blocks that sum up a claim, the testbed and the papers.
std::string card_html(const Card& card);
std::string network_html(const Network& network);
std::string scores_html(const Scores& scores);

}  // namespace counterchain::report
