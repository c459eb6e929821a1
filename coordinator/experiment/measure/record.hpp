#pragma once

#include "coordinator/experiment/measure/rows_reading.hpp"
#include "coordinator/experiment/measure/testbed.hpp"
#include "coordinator/report/directory.hpp"

namespace counterchain {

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

}  // namespace counterchain
