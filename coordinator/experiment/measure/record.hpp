#pragma once

#include "coordinator/experiment/measure/outcome.hpp"
#include "coordinator/experiment/measure/testbed.hpp"
#include "coordinator/report/directory.hpp"

namespace counterchain {

// An experiment's results.csv and results.json. Each row is in the file as soon as it is added.
class Record {
 public:
  // Removes the earlier results, which would not match.
  Record(const report::Directory& directory, const Testbed& testbed, std::uint64_t seed);

  void add_run(std::string_view paper, const Configuration& configuration, const Pool& pool,
               unsigned repeat, const Sample& sample) const;
  void add_outcomes(std::string_view paper, const std::vector<Outcome>& outcomes);
  void finish() const { write_json(true); }

  // The hardware, versions and settings, and how the times were taken.
  report::Section method() const;

 private:
  void write_json(bool complete) const;

  const report::Directory& directory_;
  Testbed::Facts facts_;
  std::vector<Node> workers_;
  std::uint64_t seed_;
  File csv_;
  std::vector<std::pair<std::string, std::vector<Outcome>>> outcomes_;
};

}  // namespace counterchain
