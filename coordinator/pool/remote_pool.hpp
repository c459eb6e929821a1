#pragma once

#include <memory>

#include "common/wire/messages.hpp"
#include "coordinator/pool/cluster_file.hpp"
#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// Workers reached over ZeroMQ, each of them a node.
class RemotePool : public Pool {
 public:
  // Starts connecting. `node_key` is used with the workers that have keys.
  RemotePool(const std::vector<WorkerAddress>& workers, const Secret& node_key);
  ~RemotePool() override;

  // Waits until each worker is up or has failed, or a few seconds have passed.
  void settle(double timeout_seconds);
  // Then warns of those that are down, and throws if all are.
  void require_a_worker(double timeout_seconds);

  const Welcome& welcome(std::size_t node) const;
  double round_trip_seconds(std::size_t node) const;

  PoolTraits traits() const override;
  const std::vector<Node>& nodes() const override { return nodes_; }
  Clock& clock() override { return clock_; }
  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override;
  std::optional<Event> wait(double seconds) override;

 private:
  struct Sockets;

  // Leaves out the time for which this process was suspended, which is no worker's fault.
  struct AwakeClock final : Clock {
    double now() override { return wall_seconds() - suspended_seconds; }
    double suspended_seconds = 0;
  };

  void poll(double seconds);

  bool secure_;
  AwakeClock clock_;
  std::vector<Node> nodes_;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace counterchain
