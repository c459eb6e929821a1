#pragma once

#include <deque>

#include "common/task/chain_ends.hpp"
#include "coordinator/research/measure/testbed.hpp"

namespace counterchain::test {

class InlinePool final : public Pool {
 public:
  InlinePool(unsigned count, bool faulty, PoolTraits traits = {})
      : nodes_(count), ends_(count), faulty_(faulty), traits_(traits) {}

  PoolTraits traits() const override { return traits_; }
  const std::vector<Node>& nodes() const override { return nodes_; }
  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    const Reply reply = ends_[node].answer(ticket, *task);
    std::get<Result>(reply.outcome).data.bytes()[0] ^= faulty_ ? 1 : 0;
    events_.push_back({Event::Kind::replied, node, reply});
  }
  std::optional<Event> wait(double /*seconds*/) override {
    Event event = events_.front();
    events_.pop_front();
    return event;
  }

 private:
  std::vector<Node> nodes_;
  std::vector<ChainEnds> ends_;
  bool faulty_;
  PoolTraits traits_;
  std::deque<Event> events_;
};

inline constexpr PoolTraits on_threads{
    .placement = "threads", .transport = "memory", .is_in_process = true};
inline constexpr PoolTraits on_a_cluster{
    .placement = "cluster", .transport = "tcp", .is_remote = true};

class FakeTestbed final : public Testbed {
 public:
  FakeTestbed(const PoolTraits& traits, unsigned nodes)
      : Testbed(nodes == 0 ? nullptr : std::make_unique<InlinePool>(nodes, false, traits), {}) {}

  std::unique_ptr<Pool> pool_for(const Configuration& configuration, NodeCost /*cost*/,
                                 bool /*unused*/) override {
    order.push_back(configuration.nodes);
    return std::make_unique<InlinePool>(configuration.nodes, configuration.nodes == faulty_nodes);
  }

  unsigned faulty_nodes = 0;
  std::vector<unsigned> order;
};

}  // namespace counterchain::test
