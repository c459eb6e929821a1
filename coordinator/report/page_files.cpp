#include "coordinator/report/page_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace counterchain::report {
namespace {

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

// Some file systems ignore case.
std::string claim_stem(std::string_view name, std::set<std::string>& taken) {
  constexpr std::size_t longest = 120;
  const std::string wanted = name.empty() ? "unnamed" : file_stem(name.substr(0, longest));
  std::string stem = wanted;
  for (unsigned number = 2; !taken.insert(lower_case(stem)).second; ++number) {
    stem = fmt::format("{}-{}", wanted, number);
  }
  return stem;
}

const std::string& plot_name(const PlotFile& file) { return file.plot->name; }

}  // namespace

std::string stem_from_title(std::string_view title) {
  constexpr std::size_t longest = 60;
  std::string stem;
  for (const char letter : lower_case(file_stem(title))) {
    if (stem.size() < longest && (letter != '-' || (!stem.empty() && stem.back() != '-'))) {
      stem += letter;
    }
  }
  stem.erase(stem.find_last_not_of('-') + 1);
  return stem.empty() ? "table" : stem;
}

PageFiles::PageFiles(const Page& page) {
  add(page.opening, page.title);
  for (const Section& section : page.sections) {
    add(section.blocks, section.title);
  }
  for (const Table& table : page.unshown) {
    add(table, page.title);
  }
  std::set<std::string> taken;
  for (PlotFile& file : plots_) {
    file.stem = claim_stem(file.plot->name, taken);
  }
  taken.clear();
  // A table with a name has the first claim to it.
  std::ranges::stable_partition(tables_,
                                [](const TableFile& file) { return !file.table->name.empty(); });
  for (TableFile& file : tables_) {
    const std::string& name = file.table->name;
    file.stem = claim_stem(name.empty() ? stem_from_title(file.caption) : name, taken);
  }
}

const std::string& PageFiles::stem_of(const Plot& plot) const {
  return std::ranges::find(plots_, plot.name, plot_name)->stem;
}

const TableFile& PageFiles::file_of(const Table& table) const {
  return *std::ranges::find(tables_, &table, &TableFile::table);
}

void PageFiles::add(const std::vector<Block>& blocks, const std::string& heading) {
  for (const Block& block : blocks) {
    if (const auto* table = std::get_if<Table>(&block)) {
      add(*table, heading);
    } else if (const auto* details = std::get_if<Details>(&block)) {
      add(details->table, heading);
    } else if (const auto* plot = std::get_if<Plot>(&block);
               plot && std::ranges::count(plots_, plot->name, plot_name) == 0) {
      plots_.push_back({plot});
    }
  }
}

void PageFiles::add(const Table& table, const std::string& heading) {
  tables_.push_back({&table, table.title.empty() ? heading : table.title});
}

}  // namespace counterchain::report
