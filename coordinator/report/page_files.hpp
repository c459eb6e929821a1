#pragma once

#include "coordinator/report/page.hpp"

namespace counterchain::report {

// Its first words in lower case, with a dash between them.
std::string stem_from_title(std::string_view title);

struct PageFiles {
  // The first of each name.
  std::vector<Plot> plots;
  // One that has no title gets its section's.
  std::vector<Table> tables;
};

// Renames the page's plots and tables to the stems of their files, which all differ, and gives
// copies.
PageFiles name_files(Page& page);

}  // namespace counterchain::report
