#include "coordinator/experiment/paper/paper.hpp"

#include <set>

#include "common/base/text.hpp"
#include "coordinator/experiment/paper/paper_reader.hpp"

namespace counterchain {
namespace {

Paper paper_in(std::string_view text, const std::string& file) {
  const Json json = parse_object(text, file);
  return read_paper({json, file}, PaperUse::to_run);
}

}  // namespace

std::vector<Configuration> Paper::studied(bool quick) const {
  std::vector<Configuration> all;
  std::set<Configuration> seen;
  for (const Study& study : studies) {
    Grid grid = study.grid;
    grid.sizes = quick ? study.quick_sizes : grid.sizes;
    for (const Configuration& each : combinations(grid)) {
      if (seen.insert(in_usual_terms(each)).second) {
        all.push_back(in_usual_terms(each));
      }
    }
  }
  return all;
}

const std::vector<Paper>& papers() {
  static const std::vector<Paper> all = [] {
    constexpr std::string_view texts[] = {
#include "paper_texts.inc"
    };
    std::vector<Paper> read;
    for (const std::string_view text : texts) {
      read.push_back(paper_in(text, "a built-in paper"));
    }
    return read;
  }();
  return all;
}

Paper load_paper(const std::string& path) {
  return paper_in(text_of(read_text_file(path).view()), path);
}

}  // namespace counterchain
