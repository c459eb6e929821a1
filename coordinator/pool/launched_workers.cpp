#include "coordinator/pool/launched_workers.hpp"

#include "coordinator/pool/launcher.hpp"

namespace counterchain {
namespace {

// A base class, so that the workers end after the pool has closed.
struct Launched {
  std::shared_ptr<Launcher> launcher;
};

class LaunchedPool final : private Launched, public RemotePool {
 public:
  LaunchedPool(std::shared_ptr<Launcher> started, const std::vector<WorkerAddress>& workers,
               const Secret& node_key, const Caller& caller)
      // Logins differ by more than connections do.
      : Launched{std::move(started)},
        RemotePool(workers, node_key, caller, {.in_all = HUGE_VAL, .after_others = 2}) {}

  PoolTraits traits() const override {
    PoolTraits traits = RemotePool::traits();
    traits.nodes_return = launcher->any_is_running();
    traits.has_lost_a_node_for_good = launcher->a_worker_has_ended();
    traits.workers_are_own = true;
    return traits;
  }
};

}  // namespace

std::unique_ptr<RemotePool> launch_workers(const std::vector<Launch>& launches,
                                           double timeout_seconds, FailedHosts failed_hosts,
                                           const Caller& caller) {
  const Secret node_key = Secret::random(key_size_in_text);
  const auto launcher =
      std::make_shared<Launcher>(launches, public_key_of(node_key.view()), caller.cleanups);
  auto pool = std::make_unique<LaunchedPool>(launcher, launcher->workers(), node_key, caller);
  if (failed_hosts == FailedHosts::stay_down) {
    return pool;
  }
  pool->require_a_worker(timeout_seconds, Stragglers::are_waited_for);
  std::vector<WorkerAddress> usable;
  for (std::size_t node = 0; node < launches.size(); ++node) {
    if (pool->nodes()[node].up) {
      usable.push_back(launcher->workers()[node]);
    }
  }
  pool.reset();
  return std::make_unique<LaunchedPool>(launcher, usable, node_key, caller);
}

}  // namespace counterchain
