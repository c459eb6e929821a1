#pragma once

#include <string>
#include <vector>

#include "coordinator/research/measure/estimate.hpp"

namespace counterchain {

// With a capital letter and a full stop, unless it is empty.
std::string sentence(std::string text);

// Such as "a, b and c".
std::string listed(const std::vector<std::string>& items);

// Such as "48.9% less time", or "1.20× to 3.50× as fast".
std::string amount_in_words(const Figure& figure, double lowest, double highest);
// What goes before that, such as "takes".
std::string_view verb_for(const Figure& figure);

// How far above another figure it is, such as "63.0 ms more" or "2.0 points less".
std::string excess_in_words(const Figure& figure, double lowest, double highest);

}  // namespace counterchain
