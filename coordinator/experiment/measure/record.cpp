#include "coordinator/experiment/measure/record.hpp"

#include <fmt/core.h>

#include "common/base/host.hpp"
#include "coordinator/experiment/measure/environment.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

Json fields_of(const Configuration& configuration, double node_speed) {
  return {{"cipher", configuration.cipher},
          {"mode", configuration.mode},
          {"block_keys", configuration.block_keys},
          {"direction", name_of(configuration.direction)},
          {"format", configuration.sealed ? "sealed" : "raw"},
          {"bytes", configuration.bytes},
          {"nodes", configuration.nodes},
          {"processes", configuration.scheme().processes()},
          {"kernel", configuration.kernel},
          {"link", configuration.link},
          {"timing", timing_name(configuration.simulated())},
          {"distribution", configuration.full_copy ? "full-copy" : "slices"},
          {"node_speed", node_speed},
          {"latency_seconds", configuration.simulated() ? Json(configuration.latency) : Json()},
          {"emulated", !configuration.simulated() && node_speed != 1}};
}

Json json_of(const Estimate& estimate) {
  return {{"median", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

Json json_of(std::string_view paper, const Outcome& outcome, const Gains& gains) {
  Json json = fields_of(outcome.configuration, outcome.node_speed);
  json.update(
      {{"paper", paper},
       {"repeats", outcome.repeats},
       {"confidence", confidence_with(outcome.repeats)},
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
       {"weak_scaling", outcome.configuration.weak_scaling},
       {"lane_gain", gains.lanes ? Json(*gains.lanes) : Json()},
       {"oversubscribed", outcome.oversubscribed}});
  return json;
}

const report::Row& columns() {
  static const report::Row names{"cipher",
                                 "mode",
                                 "block_keys",
                                 "direction",
                                 "format",
                                 "bytes",
                                 "nodes",
                                 "processes",
                                 "kernel",
                                 "placement",
                                 "transport",
                                 "link",
                                 "build",
                                 "repeat",
                                 "timing",
                                 "wall_seconds",
                                 "compute_seconds",
                                 "cpu_seconds",
                                 "cut_seconds",
                                 "send_seconds",
                                 "join_seconds",
                                 "retries",
                                 "oversubscribed",
                                 "distribution",
                                 "paper",
                                 "node_speed",
                                 "latency_seconds",
                                 "seed",
                                 "host",
                                 "emulated"};
  return names;
}

std::string cell_for(std::string_view column, const Json& value) {
  if (column == "node_speed") {
    return fmt::format("{}", value.get<double>());
  }
  if (value.is_number_float()) {
    return fmt::format("{:.9f}", value.get<double>());
  }
  if (value.is_null()) {
    return "";
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

Json json_of(const Node& worker) {
  const Machine& machine = worker.machine;
  const bool known = machine.cores != 0;
  return {{"name", worker.name},
          {"build", worker.build},
          {"cpu", known ? Json(machine.cpu) : Json()},
          {"cores", known ? Json(machine.cores) : Json()},
          {"speed", machine.speed}};
}

File start_afresh(const report::Directory& directory) {
  directory.remove_results();
  return directory.create("results.csv");
}

}  // namespace

Record::Record(const report::Directory& directory, const Testbed& testbed, std::uint64_t seed)
    : directory_(directory),
      facts_(facts_of_this_host()),
      workers_(testbed.workers()),
      seed_(seed),
      csv_(start_afresh(directory)) {
  std::ranges::copy(testbed.facts(), std::back_inserter(facts_));
  csv_.write(bytes_of(report::csv_line(columns())));
  write_json(false);
}

void Record::add_run(std::string_view paper, const Configuration& configuration, const Pool& pool,
                     unsigned repeat, const Sample& sample) const {
  Json fields = fields_of(configuration, sample.node_speed);
  fields.update({{"placement", pool.traits().placement},
                 {"transport", pool.traits().transport},
                 {"build", pool.nodes().front().build},
                 {"repeat", repeat},
                 {"wall_seconds", sample.wall},
                 {"compute_seconds", sample.compute},
                 {"cpu_seconds", sample.cpu},
                 {"cut_seconds", sample.cut},
                 {"send_seconds", sample.send},
                 {"join_seconds", sample.join},
                 {"retries", sample.retries},
                 {"oversubscribed", sample.oversubscribed},
                 {"paper", paper},
                 {"seed", seed_},
                 {"host", host_name()}});
  report::Row row;
  for (const std::string& column : columns()) {
    row.push_back(cell_for(column, fields.at(column)));
  }
  csv_.write(bytes_of(report::csv_line(row)));
}

void Record::add_outcomes(std::string_view paper, const std::vector<Outcome>& outcomes) {
  outcomes_.emplace_back(paper, outcomes);
  write_json(false);
}

void Record::write_json(bool complete) const {
  Json json{{"complete", complete}, {"seed", seed_}};
  for (const auto& [name, value] : facts_) {
    json["environment"][name] = value;
  }
  json["workers"] = Json::array();
  for (const Node& worker : workers_) {
    json["workers"].push_back(json_of(worker));
  }
  json["results"] = Json::array();
  for (const auto& [paper, outcomes] : outcomes_) {
    const OutcomeIndex index(outcomes);
    for (const Outcome& outcome : outcomes) {
      json["results"].push_back(json_of(paper, outcome, Gains(index, outcome)));
    }
  }
  directory_.write("results.json", json_text(json));
}

report::Section Record::method() const {
  report::Table table{"Environment", {"name", "value"}, {{"seed", std::to_string(seed_)}}};
  for (const auto& [name, value] : facts_) {
    table.rows.push_back({name, value});
  }
  const char* runs =
      "Each job runs from memory to memory through the real scheduler. After a warm-up the "
      "configurations of one size take turns in shuffled order, so that drift in the machine's "
      "speed falls on all alike. Each configuration's output is compared, outside the timing, "
      "with that of a single thread. Over a network, every node gets an equal share of a raw "
      "message, however fast it is. results.csv has every run.";
  const char* times =
      "Times are medians. End to end is the whole job on the coordinator's clock. Compute time is "
      "the CPU time that the busiest node spent in the cipher. Intervals and error bars are 95% "
      "confidence intervals of the median; with fewer than six repeats they span all the runs. "
      "Those of a ratio span all that the intervals of its two times allow.";
  const char* emulation =
      "An emulated figure is measured on real workers and the real clock. Each worker does the "
      "work, and then waits out the time that a slower machine would have needed: a cost "
      "measured once for the scheme, over the node speed. That time is its compute time.";
  const char* simulation =
      "A simulated figure comes from the same scheduler on a virtual clock. Each task really "
      "runs, and costs its node its measured CPU time, or at another node speed what an "
      "emulated node would take. Messages share the coordinator's link, and the coordinator's "
      "own CPU time counts. Encryption of the links, and contention between threads for memory, "
      "are not modelled. docs/simulation.md gives the simulation's errors against a lab of "
      "shaped links.";
  return {"Method", {runs, times, emulation, simulation, table}};
}

}  // namespace counterchain
