#pragma once

#include "common/base/caller.hpp"
#include "coordinator/pool/connection.hpp"

namespace counterchain {

// Throws, naming the limit, unless this process can have the descriptors and threads for so many.
void require_room_for_workers(std::size_t count);

// Workers that are silent for a moment longer than the others.
enum class Stragglers { are_waited_for, join_later };

// How long a job waits for workers at its start, in seconds. --timeout is a limit too.
struct StartingWait {
  double in_all = 4;
  double after_others = 0.3;
};

// Workers reached over ZeroMQ, each of them a node.
class RemotePool : public Pool {
 public:
  // Starts connecting. `node_key` is used with the workers that have keys.
  RemotePool(const std::vector<WorkerAddress>& workers, const Secret& node_key, Caller caller = {},
             StartingWait wait = {});

  // Waits until each worker is up or has failed, or the wait is over.
  void settle(double timeout_seconds, Stragglers stragglers = Stragglers::are_waited_for);
  // Then warns of those that are down, and throws if all are.
  void require_a_worker(double timeout_seconds, Stragglers stragglers);

  PoolTraits traits() const override;
  const std::vector<Node>& nodes() const override { return nodes_; }
  // Leaves out the time for which this process was suspended, which is no worker's fault.
  double now() override { return wall_seconds() - suspended_seconds_; }
  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override;
  std::optional<Event> wait(double seconds) override;
  void end_job() noexcept override;
  void emulate(double node_speed, NodeCost cost) override {
    node_speed_ = node_speed;
    node_cost_ = cost;
  }

 private:
  // The bytes that have come back in the present job.
  struct Flow {
    std::uint64_t job = 0;
    double started = 0;
    double returned = 0;
  };

  void poll(double seconds);
  void measure_link(const Reply& reply);

  Caller caller_;
  StartingWait starting_wait_;
  bool secure_;
  double node_speed_ = 1;
  NodeCost node_cost_ = NodeCost::like_this_host;
  Flow flow_;
  double best_bytes_per_second_ = 0;
  double suspended_seconds_ = 0;
  std::vector<Node> nodes_;
  zmq::context_t context_;
  std::deque<Event> events_;
  std::deque<Connection> connections_;
  // Those that were sent a task of a chain in this job.
  std::set<std::size_t> may_keep_states_;
  // The nodes whose failed kernels have been named.
  std::set<std::size_t> warned_of_;
};

}  // namespace counterchain
