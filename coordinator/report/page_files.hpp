#pragma once

#include "coordinator/report/page.hpp"

namespace counterchain::report {

// Its first words in lower case, with a dash between them.
std::string stem_from_title(std::string_view title);

struct PlotFile {
  const Plot* plot = nullptr;
  std::string stem{};
};

struct TableFile {
  const Table* table = nullptr;
  // Its title, or else its section's.
  std::string caption{};
  std::string stem{};
};

// The plots and tables of a page, which must outlive this, each with a file name of its own.
class PageFiles {
 public:
  explicit PageFiles(const Page& page);

  // The first of each name.
  const std::vector<PlotFile>& plots() const { return plots_; }
  const std::vector<TableFile>& tables() const { return tables_; }

  // These must be the page's own, and not copies.
  const std::string& stem_of(const Plot& plot) const;
  const TableFile& file_of(const Table& table) const;

 private:
  void add(const std::vector<Block>& blocks, const std::string& heading);
  void add(const Table& table, const std::string& heading);

  std::vector<PlotFile> plots_;
  std::vector<TableFile> tables_;
};

}  // namespace counterchain::report
