#pragma once

#include <filesystem>
#include <set>

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {

struct SavedRuns {
  std::string paper;
  // Its `configuration` column, or zero if the file has none.
  std::size_t number;
  Outcome outcome;
};

struct SavedResults {
  // results.json without its `results`, or an empty object if there is none.
  Json summary = Json::object();
  // In the order in which they were planned.
  std::vector<SavedRuns> runs{};
  // The values that each of the other columns takes, such as `build` and `host`.
  std::map<std::string, std::set<std::string>> circumstances{};

  // In the same order. A sweep's paper has no name.
  std::vector<Outcome> outcomes_of(std::string_view paper) const;
};

// Whether results.json says that its run did not end.
inline bool is_unfinished(const Json& summary) {
  return summary.value("complete", Json()) == false;
}

// Of a run, finished or not. It may have no runs. Throws a usage error that names the line.
SavedResults read_results(const std::filesystem::path& directory);
[[noreturn]] void throw_no_runs(const std::filesystem::path& directory);

}  // namespace counterchain
