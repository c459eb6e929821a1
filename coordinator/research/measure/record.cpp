#include "coordinator/research/measure/record.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>

#include "common/base/gcrypt.hpp"
#include "common/base/host.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/base/version.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"

namespace counterchain {
namespace {

// The first line of results.csv. New columns go last.
constexpr std::string_view header_line =
    "cipher,mode,block_keys,direction,format,bytes,nodes,processes,kernel,placement,transport,link,"
    "build,repeat,timing,wall_seconds,compute_seconds,cpu_seconds,cut_seconds,send_seconds,"
    "join_seconds,retries,oversubscribed,distribution,paper,node_speed,latency_seconds,seed,host,"
    "emulated,weak_scaling,task_size,input,configuration,busy,node_speed_asked\n";

std::string cell_for(std::string_view column, const Json& value) {
  if (column.starts_with("node_speed")) {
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

Json facts_of_this_host() {
  utsname system{};
  uname(&system);
  std::vector<std::string> kernels;
  for (const Cipher& cipher : ciphers()) {
    if (fault_of(cipher).empty()) {
      kernels.push_back(
          fmt::format("{}: {}", cipher.name, select_kernel(cipher, auto_kernel).name));
    }
  }
  require_gcrypt();
  return {{"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
          {"host", host_name()},
          {"cpu", cpu_model()},
          {"cores", std::to_string(available_cores())},
          {"usable_cores", fmt::format("{:g}", usable_cores())},
          {"memory", format_size(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))},
          {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
          {"version", std::string(version())},
          {"build", std::string(build_hash())},
          {"compiler", __VERSION__},
          {"libgcrypt", gcry_check_version(nullptr)},
          {"kernels", fmt::format("{}", fmt::join(kernels, ", "))}};
}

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
  csv.write(bytes_of(header_line));
  return csv;
}

File go_on_after(const std::filesystem::path& path) {
  File csv = File::open(path, O_RDWR | O_APPEND | O_NOFOLLOW);
  lock(csv);
  const std::string content = report::content_of(csv);
  if (!content.starts_with(header_line)) {
    throw Error(
        Failure::usage,
        printable(path.string()) + " has been saved by another program, so no rows can be added",
        "`counterchain report` still reads it, and --force starts afresh");
  }
  // The interruption may have cut the last line short.
  if (ftruncate(csv.descriptor(), static_cast<off_t>(content.rfind('\n') + 1)) != 0) {
    throw_system_error("cannot write " + path.string());
  }
  return csv;
}

}  // namespace

Json plugin_facts() {
  Json facts = Json::object();
  for (const Cipher& cipher : ciphers()) {
    if (cipher.is_plugin()) {
      facts[fmt::format("plug-in {}", cipher.name)] = cipher.plugin_version;
    }
  }
  return facts;
}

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
          {"emulated", !configuration.simulated() && node_speed != 1},
          {"weak_scaling", configuration.weak_scaling}};
}

Record::Record(const report::Directory& directory, const Testbed& testbed, Heading heading)
    : directory_(directory),
      heading_(std::move(heading)),
      csv_(start_afresh(directory)),
      summary_{{"complete", false},
               {"seed", heading_.seed},
               {"environment", facts_of_this_host()},
               {"workers", Json::array()}} {
  summary_["environment"].update(plugin_facts());
  summary_["environment"].update(testbed.facts());
  for (const Node& worker : testbed.workers()) {
    summary_["workers"].push_back({{"name", worker.name},
                                   {"build", worker.build},
                                   {"cpu", worker.machine.cpu},
                                   {"cores", worker.machine.cores},
                                   {"speed", worker.machine.speed}});
  }
  for (const Cipher& cipher : ciphers()) {
    if (cipher.is_plugin()) {
      summary_["plugins"].push_back({{"name", cipher.name},
                                     {"version", cipher.plugin_version},
                                     {"block_bytes", cipher.block_size},
                                     {"key_bytes", cipher.key_size},
                                     {"rounds", cipher.variants.keys.front().rounds}});
    }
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
                     Json fields) const {
  fields.update(fields_of(configuration, sample.node_speed));
  fields.update({{"placement", pool.traits().placement},
                 {"transport", pool.traits().transport},
                 {"build", pool.nodes().front().build},
                 {"seed", heading_.seed},
                 {"host", host_name()},
                 {"input", heading_.input},
                 {"repeat", sample.round},
                 {"wall_seconds", sample.wall},
                 {"compute_seconds", sample.compute},
                 {"cpu_seconds", sample.cpu},
                 {"cut_seconds", sample.cut},
                 {"send_seconds", sample.send},
                 {"join_seconds", sample.join},
                 {"retries", sample.retries},
                 {"oversubscribed", sample.oversubscribed},
                 {"busy", sample.busy},
                 {"node_speed_asked", configuration.node_speed}});
  report::Row row;
  for (const std::string_view column : split(trimmed(header_line), ',')) {
    row.push_back(cell_for(column, fields.at(std::string(column))));
  }
  csv_.write(bytes_of(report::csv_line(row)));
}

void Record::add_outcomes(std::string_view paper, const std::vector<Outcome>& outcomes) {
  for (const auto& [outcome, gains] : gains_of(outcomes)) {
    summary_["results"].push_back(json_of(paper, *outcome, gains));
  }
  save();
}

void Record::finish() {
  summary_["complete"] = true;
  save();
}

}  // namespace counterchain
