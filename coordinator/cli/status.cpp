#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "common/version/version.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

Json json_of(const RemotePool& pool, std::size_t index) {
  const Node& node = pool.nodes()[index];
  Json json{{"name", node.name}, {"reachable", node.up}};
  if (!node.up) {
    json["problem"] = node.problem;
    return json;
  }
  json.update({{"version", node.machine.version},
               {"build", node.build},
               {"threads", node.threads},
               {"round_trip_seconds", node.round_trip_seconds},
               {"cpu", node.machine.cores == 0 ? Json() : Json(node.machine.cpu)},
               {"cores", node.machine.cores == 0 ? Json() : Json(node.machine.cores)},
               {"speed", node.machine.speed},
               {"shares_directory", node.machine.shares_directory},
               {"modes", node.machine.modes},
               {"block_keys", node.machine.block_keys}});
  for (const CipherKernels& cipher : node.machine.ciphers) {
    json["kernels"][cipher.name] = cipher.kernels;
  }
  return json;
}

std::string line_for(const RemotePool& pool, std::size_t index, std::size_t name_width) {
  const Node& node = pool.nodes()[index];
  if (!node.up) {
    return fmt::format("{:<{}}  down  {}\n", node.name, name_width, node.problem);
  }
  std::set<std::string> fastest;
  for (const CipherKernels& cipher : node.machine.ciphers) {
    fastest.insert(cipher.kernels.empty() ? "none" : cipher.kernels.front());
  }
  return fmt::format(
      "{:<{}}  up    {} build {}, {} thread{}, kernels {}, {:.2f} ms{}{}\n", node.name, name_width,
      node.machine.version, node.build, node.threads, node.threads == 1 ? "" : "s",
      fmt::join(fastest, " "), 1000 * node.round_trip_seconds,
      node.machine.speed < 1 ? fmt::format(", emulated at speed {:g}", node.machine.speed) : "",
      node.machine.shares_directory ? ", shares a directory" : "");
}

int run_status(const Options& options) {
  const EngineSettings settings = workers_from(options);
  if (!is_remote(settings.placement)) {
    throw Error(Failure::usage, "status needs workers to ask",
                "use --ssh HOSTS, --slurm, --cluster FILE, or --workers HOST:PORT,... --insecure");
  }
  const auto pool = dial_workers(settings, FailedHosts::stay_down, program_caller());
  pool->settle(settings.timeout_seconds);
  const std::vector<Node>& nodes = pool->nodes();
  const std::size_t name_width =
      std::ranges::max(nodes, {}, [](const Node& node) { return node.name.size(); }).name.size();
  Json json;
  std::string text;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    json["workers"].push_back(json_of(*pool, index));
    text += line_for(*pool, index, name_width);
  }
  print(options.is_on("json") ? json_text(json) : text);

  if (std::ranges::any_of(nodes,
                          [](const Node& node) { return node.up && node.build != build_hash(); })) {
    log::warning(fmt::format("not every worker has this coordinator's build, {}", build_hash()));
  }
  if (const auto down = std::ranges::count(nodes, false, &Node::up); down != 0) {
    throw Error(Failure::workers,
                fmt::format("{} of {} workers cannot be used", down, nodes.size()));
  }
  return 0;
}

}  // namespace

Command status_command() {
  return {
      .name = "status",
      .synopsis =
          "(--ssh HOSTS | --slurm | --cluster FILE | --workers HOST:PORT,... --insecure) [--json]",
      .summary = "Show whether each worker can be used, and what it runs",
      .examples = {"counterchain status --ssh 'node[1-8]'",
                   "counterchain status --cluster cluster.txt --node-key coordinator.key"},
      .options = {remote_options(), {"Output", {json_option}}},
      .run = run_status};
}

}  // namespace counterchain
