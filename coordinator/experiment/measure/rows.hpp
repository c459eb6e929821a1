#pragma once

#include <filesystem>
#include <set>

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/report/json.hpp"
#include "coordinator/report/table.hpp"

// results.csv, written and read.
namespace counterchain {

// The columns that say what was timed.
Json fields_of(const Configuration& configuration, double node_speed);

std::string header_line();
// `circumstances` has the columns that neither of the others gives.
std::string row_line(const Configuration& configuration, const Sample& sample,
                     const Json& circumstances);

struct SavedRuns {
  std::string paper;
  // Its `configuration` column, or zero if the file has none.
  std::size_t number;
  Outcome outcome;
};

struct SavedResults {
  // results.json, or an empty object if there is none.
  Json summary = Json::object();
  // In the order in which they were planned.
  std::vector<SavedRuns> runs{};
  // The values that each of the other columns takes, such as `build` and `host`.
  std::map<std::string, std::set<std::string>> circumstances{};

  bool complete() const { return summary.value("complete", Json()) == true; }
};

// Of a run, finished or not. It may have no runs. Throws a usage error that names the line.
SavedResults read_results(const std::filesystem::path& directory);
[[noreturn]] void throw_no_runs(const std::filesystem::path& directory);

}  // namespace counterchain
