#include <algorithm>

#include "common/version/version.hpp"
#include "coordinator/engine/placement.hpp"
#include "coordinator/engine/run.hpp"

namespace counterchain {
namespace {

WorkerStatus worker_status(const Node& node) {
  WorkerStatus worker{.name = node.name,
                      .reachable = true,
                      .version = node.machine.version,
                      .build = node.build,
                      .threads = node.threads,
                      .round_trip_seconds = node.round_trip_seconds,
                      .cpu = node.machine.cpu,
                      .cores = node.machine.cores,
                      .speed = node.machine.speed,
                      .shares_directory = node.machine.shares_directory,
                      .modes = node.machine.modes,
                      .block_keys = node.machine.block_keys};
  for (const CipherKernels& cipher : node.machine.ciphers) {
    worker.kernels.emplace_back(cipher.name, cipher.kernels);
  }
  return worker;
}

}  // namespace

std::vector<WorkerStatus> Engine::status(const Control& control) {
  const Run run(*state_, control);
  if (!is_remote(state_->settings.placement)) {
    throw Error(
        Failure::usage, "status needs workers to ask",
        {"use {}, {}, {}, or {} with {}", Setting{"ssh", "HOSTS"}, Setting{"slurm"},
         Setting{"cluster", "FILE"}, Setting{"workers", "HOST:PORT,..."}, Setting{"insecure"}});
  }
  const auto pool = dial_workers(state_->settings, Stragglers::join_later, run.caller());
  pool->settle(state_->settings.timeout_seconds);
  std::vector<WorkerStatus> workers;
  for (const Node& node : pool->nodes()) {
    workers.push_back(node.up ? worker_status(node)
                              : WorkerStatus{.name = node.name, .problem = node.problem});
  }
  if (std::ranges::any_of(workers, [](const WorkerStatus& worker) {
        return worker.reachable && worker.build != build_hash();
      })) {
    run.caller().tell(Notice::warning,
                      {"not every worker has this coordinator's build, {}", build_hash()});
  }
  return workers;
}

}  // namespace counterchain
