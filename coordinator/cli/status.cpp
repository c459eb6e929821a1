#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/base/units.hpp"
#include "common/program/program.hpp"
#include "common/program/signals.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/engine/hooks.hpp"
#include "coordinator/research/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const WorkerStatus& worker) {
  Json json{{"name", worker.name}, {"reachable", worker.reachable}};
  if (!worker.reachable) {
    json["problem"] = worker.problem;
    return json;
  }
  json.update({{"version", worker.version},
               {"build", worker.build},
               {"threads", worker.threads},
               {"round_trip_seconds", worker.round_trip_seconds},
               {"cpu", worker.cpu},
               {"cores", worker.cores},
               {"speed", worker.speed},
               {"shares_directory", worker.shares_directory},
               {"modes", worker.modes},
               {"block_keys", worker.block_keys}});
  json["plugins"] = Json::object();
  for (const auto& [cipher, kernels, plugin_version] : worker.ciphers) {
    json["kernels"][cipher] = kernels;
    if (!plugin_version.empty()) {
      json["plugins"][cipher] = plugin_version;
    }
  }
  return json;
}

std::string state_text(const WorkerStatus& worker) {
  if (!worker.reachable) {
    return "down  " + worker.problem;
  }
  std::set<std::string> fastest;
  std::string plugins;
  for (const auto& [cipher, kernels, plugin_version] : worker.ciphers) {
    if (plugin_version.empty()) {
      fastest.insert(kernels.empty() ? "none" : kernels.front());
    } else {
      plugins += fmt::format(", plug-in {} ({})", cipher, plugin_version);
    }
  }
  return fmt::format("up    {} build {}, {}, kernels {}{}, {:.2f} ms{}{}", worker.version,
                     worker.build, counted(worker.threads, "thread"), fmt::join(fastest, " "),
                     plugins, 1000 * worker.round_trip_seconds,
                     worker.speed < 1 ? fmt::format(", emulated at speed {:g}", worker.speed) : "",
                     worker.shares_directory ? ", shares a directory" : "");
}

int run_status(const Options& options) {
  const std::vector<WorkerStatus> workers =
      Engine(call_settings_from(options, Calls::status).engine, {.cleanups = program_cleanups()})
          .status();
  const std::size_t name_width =
      std::ranges::max(workers, {}, [](const auto& each) { return each.name.size(); }).name.size();
  Json json;
  std::string text;
  for (const WorkerStatus& worker : workers) {
    json["workers"].push_back(json_of(worker));
    text += fmt::format("{:<{}}  {}\n", worker.name, name_width, state_text(worker));
  }
  print(options.is_on("json") ? json_text(json) : text);
  if (const auto down = std::ranges::count(workers, false, &WorkerStatus::reachable); down != 0) {
    throw Error(Failure::workers,
                fmt::format("{} of {} workers cannot be used", down, workers.size()));
  }
  return 0;
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .synopsis = "(--ssh HOSTS | --slurm | --cluster FILE) [FLAGS]",
          .summary = "Show whether each worker can be used, and what it runs",
          .examples = {"counterchain status --ssh 'node[1-8]'",
                       "counterchain status --cluster cluster.txt --node-key coordinator.key"},
          .everyday = {"ssh", "slurm", "cluster", "node-key", "workers", "insecure", "json"},
          .options = options_of(Calls::status),
          .run = run_status};
}

}  // namespace counterchain
