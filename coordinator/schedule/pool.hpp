#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/clock.hpp"
#include "common/task/machine.hpp"
#include "common/task/pace.hpp"

namespace counterchain {

struct Node {
  std::string name;
  unsigned threads = 1;
  bool up = true;
  // Why it is not up.
  std::string problem{};
  // Its build's hash, once it has been up.
  std::string build{};
  // Of a worker that has been up.
  Machine machine{};
  // Of an empty message.
  double round_trip_seconds = 0;
  // If it is another process: the kinds of task that it has been seen to get right.
  std::shared_ptr<std::set<std::string>> trials_passed{};
};

struct PoolTraits {
  // For people and records, never for deciding: "threads", "local", "cluster" or "simulated", and
  // "memory", "ipc", "tcp" or "curve".
  std::string_view placement;
  std::string_view transport;
  // Tasks read and write the job's storage themselves, and so need not carry their bytes.
  bool reaches_storage = false;
  // So no task goes missing, a node is believed and its failure is the job's, and its computing is
  // part of this process's CPU time.
  bool is_in_process = false;
  // Its nodes may be on other hosts, with other CPUs and limits.
  bool is_remote = false;
  // Real or simulated.
  bool has_network = false;
  bool is_encrypted = false;
  // A node that is down may come back.
  bool nodes_return = false;
  // Even so, one will not, and only a new pool would have it.
  bool has_lost_a_node_for_good = false;
  // They were started as this user.
  bool workers_are_own = false;
  // What its nodes are emulated or simulated at, as a multiple of this host's speed.
  double node_speed = 1;
  // The most data that its network is known to carry each way.
  double link_bytes_per_second = 0;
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
  // Seconds from any origin.
  virtual double now() { return wall_seconds(); }

  // Does not wait. A task that cannot be sent shows up as a lost node.
  virtual void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) = 0;
  // May return nothing before the time is up, and may give replies to earlier jobs.
  virtual std::optional<Event> wait(double seconds) = 0;
  // After this, no task touches the job's storage from this process.
  virtual void end_job() noexcept {}
  // Has workers take as long as a machine of that speed, as a multiple of this host's.
  virtual void emulate(double /*node_speed*/, NodeCost /*cost*/) {}

  // Not 1 if the node is made to behave as another machine, by the pool or by its own setting.
  double speed_of(std::size_t node) const {
    const double own = nodes()[node].machine.speed;
    return own < 1 ? std::min(own, traits().node_speed) : traits().node_speed;
  }
};

}  // namespace counterchain
