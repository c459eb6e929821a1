#include "coordinator/pool/started_workers.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "common/base/child.hpp"
#include "common/base/private_directory.hpp"
#include "coordinator/pool/launcher.hpp"

namespace counterchain {
namespace {

// A base class, so that the workers start before the pool connects and end after it has closed.
struct Children {
  Children(const std::string& program, unsigned count, const std::vector<std::string>& flags,
           Cleanups* cleanups) {
    require_room_for_workers(count);
    Pipe pipe = make_pipe("the workers' stdin");
    tether = std::move(pipe.writing);
    const File nothing = File::open("/dev/null", O_WRONLY);
    std::vector<std::string> words{program, "--insecure", "--threads=1", "--quiet",
                                   "--until-stdin-closes"};
    words.insert(words.end(), flags.begin(), flags.end());
    words.insert(words.end(), {"--listen", ""});
    const ChildSettings settings{.input = pipe.reading.descriptor(),
                                 .output = nothing.descriptor()};
    const SignalsHeld held;
    PrivateDirectory& sockets = directory.emplace(cleanups);
    for (unsigned number = 1; number <= count; ++number) {
      const std::string socket = sockets.reserve(std::to_string(number));
      addresses.push_back({fmt::format("local-{}", number), "ipc://" + socket});
      words.back() = addresses.back().endpoint;
      const std::optional<pid_t> child = start_child(words, settings);
      if (!child) {
        throw_system_error("cannot run " + program, Failure::workers);
      }
      ids.push_back(*child);
      processes.push_back(end_child_later(cleanups, *child));
    }
  }

  // Closes when this process ends. PR_SET_PDEATHSIG would go off when the starting thread does.
  File tether;
  std::optional<PrivateDirectory> directory;
  std::vector<Cleanup> processes;
  std::vector<pid_t> ids;
  std::vector<WorkerAddress> addresses;
};

class LocalPool final : private Children, public RemotePool {
 public:
  LocalPool(const std::string& program, unsigned count, const std::vector<std::string>& flags,
            double timeout_seconds, const Caller& caller)
      : Children(program, count, flags, caller.cleanups), RemotePool(addresses, {}, caller) {
    const double deadline = wall_seconds() + timeout_seconds;
    while (!std::ranges::all_of(nodes(), &Node::up)) {
      // A worker that ends says why itself.
      if (std::ranges::any_of(ids, has_exited)) {
        throw Error(Failure::workers, "a local worker did not start");
      }
      for (const Node& node : nodes()) {
        // One that has given its version and is still down speaks another protocol.
        if (!node.up && (wall_seconds() > deadline || !node.machine.version.empty())) {
          throw Error(Failure::workers, "a local worker did not start: " + node.problem);
        }
      }
      caller.pulse();
      wait(pulse_seconds);
    }
    settle(timeout_seconds);
    // With the names gone nobody else can connect, and even SIGKILL leaves nothing behind.
    directory.reset();
  }

  PoolTraits traits() const override {
    return {.placement = "local",
            .transport = "ipc",
            .workers_are_own = true,
            .node_speed = RemotePool::traits().node_speed};
  }
};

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

std::unique_ptr<RemotePool> start_local_workers(const std::string& program, unsigned count,
                                                const std::vector<std::string>& flags,
                                                double timeout_seconds, const Caller& caller) {
  return std::make_unique<LocalPool>(program, count, flags, timeout_seconds, caller);
}

std::unique_ptr<RemotePool> launch_workers(const std::vector<Launch>& launches,
                                           double timeout_seconds, Stragglers stragglers,
                                           const Caller& caller) {
  const Secret node_key = Secret::random(key_size_in_text);
  const auto launcher =
      std::make_shared<Launcher>(launches, public_key_of(node_key.view()), caller.cleanups);
  auto pool = std::make_unique<LaunchedPool>(launcher, launcher->workers(), node_key, caller);
  if (stragglers == Stragglers::join_later) {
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
