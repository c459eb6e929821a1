#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/clock.hpp"
#include "common/task/task.hpp"

namespace counterchain {

class Clock {
 public:
  virtual ~Clock() = default;
  // Seconds from any origin.
  virtual double now() = 0;
};

class WallClock final : public Clock {
 public:
  double now() override { return wall_seconds(); }
};

struct Node {
  std::string name;
  unsigned threads = 1;
  bool up = true;
  // Why it is not up.
  std::string problem{};
  // Its build's hash, once it has been up.
  std::string build{};
  Machine machine{};
  // Of an empty message.
  double round_trip_seconds = 0;
  // If it runs another build than ours: the kinds of task that it has been seen to get right.
  std::shared_ptr<std::set<std::string>> trials_passed{};
};

struct PoolTraits {
  // "threads", "local" or "cluster", and "memory", "ipc", "tcp" or "curve".
  std::string_view placement;
  std::string_view transport;
  // A node that is down may come back.
  bool nodes_return = false;
  // Even so, one will not, and only a new pool would have it.
  bool has_lost_a_node_for_good = false;
  // They were started on other hosts as this user.
  bool workers_are_own = false;
  // They were started with those files of one job open, and end with that job.
  bool inherits_input = false;
  bool inherits_output = false;
  // What its nodes are emulated or simulated at, as a multiple of this host's speed.
  double node_speed = 1;
  // The most data that its network is known to carry each way.
  double link_bytes_per_second = 0;

  bool has_network() const { return transport == "tcp" || transport == "curve"; }

  // Tasks read and write the job's storage themselves, and so need not carry their bytes.
  bool reaches_storage() const { return transport == "memory"; }
  // A task can go missing, or be stuck on a slow node.
  bool may_lose_tasks() const { return transport != "memory"; }
  // A node's report of a bad tag needs no second look.
  bool is_believed() const { return transport == "memory"; }
  // A task that fails so on one node would fail on all, so it ends the job.
  bool shares(Failure failure) const {
    return transport == "memory" || (inherits_input && failure == Failure::io);
  }
  // Its nodes' computing is part of this process's CPU time.
  bool uses_our_cpu_time() const { return transport == "memory"; }
};

struct Event {
  enum class Kind {
    replied,
    // Its unanswered tasks are gone, and Node::problem says why.
    lost,
    joined,
  };

  Kind kind = Kind::replied;
  std::size_t node = 0;
  Reply reply{};
};

// Where tasks run. It serves one job at a time.
class Pool {
 public:
  virtual ~Pool() = default;

  virtual PoolTraits traits() const = 0;
  // Their number and order never change.
  virtual const std::vector<Node>& nodes() const = 0;
  virtual Clock& clock() = 0;

  // Does not wait. A task that cannot be sent shows up as a lost node.
  virtual void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) = 0;
  // May return nothing before the time is up, and may give replies to earlier jobs.
  virtual std::optional<Event> wait(double seconds) = 0;
  // After this, no task touches the job's storage from this process.
  virtual void end_job() noexcept {}

  bool takes_packs(std::size_t node) const {
    return traits().reaches_storage() || nodes()[node].machine.takes_packs;
  }

  // Not 1 if the node is made to behave as another machine, by the pool or by its own setting.
  double speed_of(std::size_t node) const {
    const double own = nodes()[node].machine.speed;
    return own < 1 ? std::min(own, traits().node_speed) : traits().node_speed;
  }
};

}  // namespace counterchain
