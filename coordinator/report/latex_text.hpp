#pragma once

#include <string>

namespace counterchain::report {

// Prints as that text under pdflatex, with no package and any font encoding. A letter that its
// fonts may lack is spelled as [U+4E2D]. Long words may break.
std::string latex_text(std::string_view text);

}  // namespace counterchain::report
