#pragma once

#include <string>
#include <string_view>

namespace counterchain::report {

// Prints as that text, with no package. Letters stay as they are, and what is invisible is spelled
// as [U+202E]. Long words may break.
std::string latex_text(std::string_view text);

// Goes before that LaTeX, in the same group, so that a letter which the document's fonts lack
// neither stops it nor vanishes. Empty for ASCII.
std::string latex_stand_ins(std::string_view latex);

}  // namespace counterchain::report
