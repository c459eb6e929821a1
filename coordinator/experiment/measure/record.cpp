#include "coordinator/experiment/measure/record.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "coordinator/experiment/measure/environment.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const Estimate& estimate) {
  return {{"median", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Json json_of(std::string_view paper, const Outcome& outcome, const Gains& gains) {
  Json json = fields_of(outcome.configuration, outcome.node_speed);
  json.update(
      {{"paper", paper},
       {"repeats", outcome.samples.size()},
       {"confidence", confidence_with(outcome.samples.size())},
       {"wall_seconds", json_of(outcome.wall)},
       {"compute_seconds", json_of(outcome.compute)},
       {"cpu_seconds", outcome.cpu},
       {"cut_seconds", outcome.cut},
       {"send_seconds", outcome.send},
       {"join_seconds", outcome.join},
       {"bytes_per_second", static_cast<double>(outcome.configuration.bytes) / outcome.wall.value},
       {"baseline_nodes", gains.baseline->configuration.nodes},
       {"speedup", json_of(gains.speedup)},
       {"compute_speedup", json_of(gains.compute_speedup)},
       {"efficiency", gains.efficiency},
       {"time_reduction", gains.reduction},
       {"serial_fraction", gains.serial_fraction ? Json(*gains.serial_fraction) : Json()},
       {"lane_gain", gains.lanes ? Json(*gains.lanes) : Json()},
       {"oversubscribed", outcome.oversubscribed},
       {"busy", outcome.busy}});
  return json;
}

Json json_of(const Node& worker) {
  return {{"name", worker.name},
          {"build", worker.build},
          {"cpu", worker.machine.cpu},
          {"cores", worker.machine.cores},
          {"speed", worker.machine.speed}};
}

// Some file systems have no locks, and then nothing stops a second writer.
void lock(const File& csv) {
  if (flock(csv.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(Failure::usage, "another run is still writing " + printable(csv.name()));
  }
}

File start_afresh(const report::Directory& directory) {
  directory.remove_results();
  File csv = directory.create("results.csv");
  lock(csv);
  csv.write(bytes_of(header_line()));
  return csv;
}

File go_on_after(const std::filesystem::path& path) {
  File csv = File::open(path, O_RDWR | O_APPEND | O_NOFOLLOW);
  lock(csv);
  Bytes content(csv.stamp().size);
  content.resize(csv.read(content));
  if (!text_of(content).starts_with(header_line())) {
    throw Error(
        Failure::usage,
        printable(path.string()) + " has been saved by another program, so no rows can be added",
        "`counterchain report` still reads it, and --force starts afresh");
  }
  // The interruption may have cut the last line short.
  if (ftruncate(csv.descriptor(), static_cast<off_t>(text_of(content).rfind('\n') + 1)) != 0) {
    throw_system_error("cannot write " + path.string());
  }
  return csv;
}

}  // namespace

Record::Record(const report::Directory& directory, const Testbed& testbed, Heading heading)
    : directory_(directory),
      heading_(std::move(heading)),
      csv_(start_afresh(directory)),
      summary_{{"complete", false}, {"seed", heading_.seed}} {
  for (const Testbed::Facts& facts : {facts_of_this_host(), testbed.facts()}) {
    for (const auto& [name, value] : facts) {
      summary_["environment"][name] = value;
    }
  }
  summary_["workers"] = Json::array();
  for (const Node& worker : testbed.workers()) {
    summary_["workers"].push_back(json_of(worker));
  }
  summary_.update(heading_.fields);
  summary_["results"] = Json::array();
  save();
}

Record::Record(const report::Directory& directory, Heading heading, const SavedResults& earlier)
    : directory_(directory),
      heading_(std::move(heading)),
      csv_(go_on_after(directory.path() / "results.csv")),
      summary_(earlier.summary) {
  summary_["results"] = Json::array();
}

void Record::add_run(const Configuration& configuration, const Pool& pool, const Sample& sample,
                     Json circumstances) const {
  circumstances.update({{"placement", pool.traits().placement},
                        {"transport", pool.traits().transport},
                        {"build", pool.nodes().front().build},
                        {"seed", heading_.seed},
                        {"host", host_name()},
                        {"input", heading_.input}});
  csv_.write(bytes_of(row_line(configuration, sample, circumstances)));
}

void Record::add_outcomes(std::string_view paper, const std::vector<Outcome>& outcomes) {
  const OutcomeIndex index(outcomes);
  for (const Outcome& outcome : outcomes) {
    summary_["results"].push_back(json_of(paper, outcome, Gains(index, outcome)));
  }
  save();
}

void Record::finish() {
  summary_["complete"] = true;
  save();
}

}  // namespace counterchain
