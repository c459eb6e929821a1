#include "coordinator/report/page_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <set>

namespace counterchain::report {
namespace {

// Some file systems ignore case.
std::string claim_stem(std::string_view name, std::set<std::string>& taken) {
  constexpr std::size_t longest = 120;
  const std::string wanted = name.empty() ? "unnamed" : file_stem(name.substr(0, longest));
  std::string stem = wanted;
  for (unsigned number = 2; !taken.insert(boost::to_lower_copy(stem)).second; ++number) {
    stem = fmt::format("{}-{}", wanted, number);
  }
  return stem;
}

Table* table_in(Block& block) {
  auto* details = std::get_if<Details>(&block);
  return details == nullptr ? std::get_if<Table>(&block) : &details->table;
}

}  // namespace

std::string stem_from_title(std::string_view title) {
  constexpr std::size_t longest = 60;
  std::string stem;
  for (const char letter : boost::to_lower_copy(file_stem(title))) {
    if (stem.size() < longest && (letter != '-' || (!stem.empty() && stem.back() != '-'))) {
      stem += letter;
    }
  }
  stem.erase(stem.find_last_not_of('-') + 1);
  return stem.empty() ? "table" : stem;
}

PageFiles name_files(Page& page) {
  PageFiles files;
  std::set<std::string> taken;
  std::map<std::string, std::string> plot_stems;
  // Each with the heading that it stands under.
  std::vector<std::pair<Table*, std::string>> tables;
  const auto add = [&](std::vector<Block>& blocks, const std::string& heading) {
    for (Block& block : blocks) {
      if (Table* table = table_in(block)) {
        tables.emplace_back(table, heading);
      } else if (auto* plot = std::get_if<Plot>(&block)) {
        std::string& stem = plot_stems[plot->name];
        if (stem.empty()) {
          files.plots.emplace_back(*plot).name = stem = claim_stem(plot->name, taken);
        }
        plot->name = stem;
      }
    }
  };
  add(page.opening, page.title);
  for (Section& section : page.sections) {
    add(section.blocks, section.title);
  }
  for (Table& table : page.unshown) {
    tables.emplace_back(&table, page.title);
  }
  taken.clear();
  // A table with a name has the first claim to it.
  std::ranges::stable_partition(tables, [](const auto& each) { return !each.first->name.empty(); });
  for (const auto& [table, heading] : tables) {
    const std::string& caption = table->title.empty() ? heading : table->title;
    table->name = claim_stem(table->name.empty() ? stem_from_title(caption) : table->name, taken);
    files.tables.emplace_back(*table).title = caption;
  }
  return files;
}

}  // namespace counterchain::report
