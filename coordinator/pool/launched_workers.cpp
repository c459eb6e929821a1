#include "coordinator/pool/launched_workers.hpp"

#include "coordinator/pool/launcher.hpp"
#include "coordinator/schedule/roster.hpp"

namespace counterchain {
namespace {

constexpr double share_of_timeout = 0.9;

std::vector<WorkerAddress> those_that_start(std::vector<WorkerAddress> workers,
                                            double timeout_seconds, const Caller& caller) {
  const double deadline = wall_seconds() + share_of_timeout * timeout_seconds;
  std::vector<Node> failed;
  std::erase_if(workers, [&](const WorkerAddress& worker) {
    caller.wait_until([&] { return !worker.is_awaited() || wall_seconds() > deadline; });
    Node node{.name = worker.name, .problem = std::string(still_starting)};
    try {
      if (!worker.is_awaited()) {
        worker.to_come.get();
        return false;
      }
    } catch (const Error& error) {
      node.problem = error.what();
    }
    failed.push_back(node);
    return true;
  });
  go_on_without(failed, workers.empty(), caller);
  return workers;
}

// A base class, so that the workers end after the pool has closed.
struct Launched {
  std::unique_ptr<Launcher> launcher;
};

class LaunchedPool final : private Launched, public RemotePool {
 public:
  LaunchedPool(std::unique_ptr<Launcher> started, const std::vector<WorkerAddress>& workers,
               const Secret& node_key, const Caller& caller)
      // Logins differ by more than connections do.
      : Launched{std::move(started)},
        RemotePool(workers, node_key, caller, {.in_all = HUGE_VAL, .after_others = 2}) {}

  PoolTraits traits() const override {
    PoolTraits traits = RemotePool::traits();
    traits.nodes_return = launcher->any_is_running();
    traits.has_lost_a_node_for_good = launcher->a_worker_has_ended();
    return traits;
  }
};

}  // namespace

std::unique_ptr<RemotePool> launch_workers(const std::vector<Launch>& launches,
                                           double timeout_seconds, FailedHosts failed_hosts,
                                           const Caller& caller) {
  const Secret node_key = Secret::random(key_size_in_text);
  auto launcher =
      std::make_unique<Launcher>(launches, public_key_of(node_key.view()), caller.cleanups);
  const std::vector<WorkerAddress> workers =
      failed_hosts == FailedHosts::stay_down
          ? launcher->workers()
          : those_that_start(launcher->workers(), timeout_seconds, caller);
  return std::make_unique<LaunchedPool>(std::move(launcher), workers, node_key, caller);
}

}  // namespace counterchain
