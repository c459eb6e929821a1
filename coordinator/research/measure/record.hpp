#pragma once

#include <filesystem>
#include <set>

#include "coordinator/research/measure/outcome.hpp"
#include "coordinator/research/measure/testbed.hpp"
#include "coordinator/research/report/directory.hpp"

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

// The columns that say what was timed.
Json fields_of(const Configuration& configuration, double node_speed);

// An experiment's results.csv and results.json. Each row is in the file as soon as it is added.
class Record {
 public:
  struct Heading {
    std::uint64_t seed = 1;
    // The digest of the plaintext, unless the seed gave it.
    std::string input{};
    // Further fields of results.json.
    Json fields = Json::object();
  };

  // Removes the earlier results, which would not match.
  Record(const report::Directory& directory, const Testbed& testbed, Heading heading);
  // Adds to the rows of an interrupted run.
  Record(const report::Directory& directory, Heading heading, const SavedResults& earlier);

  // `fields` has the paper, the configuration's number and the task size.
  void add_run(const Configuration& configuration, const Pool& pool, const Sample& sample,
               Json fields) const;
  void add_outcomes(std::string_view paper, const std::vector<Outcome>& outcomes);
  void finish();

  // The content of results.json.
  const Json& summary() const { return summary_; }

 private:
  void save() const { directory_.write("results.json", json_text(summary_)); }

  const report::Directory& directory_;
  Heading heading_;
  File csv_;
  Json summary_;
};

// The version of each plug-in that is loaded, which the build's hash does not cover.
Json plugin_facts();

}  // namespace counterchain
