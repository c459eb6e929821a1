#pragma once

#include <deque>

#include "common/task/execute.hpp"
#include "coordinator/experiment/measure/testbed.hpp"

namespace counterchain::test {

class InlinePool final : public Pool {
 public:
  InlinePool(unsigned count, bool faulty) : nodes_(count), faulty_(faulty) {}

  PoolTraits traits() const override { return {}; }
  const std::vector<Node>& nodes() const override { return nodes_; }
  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    Result result = execute(*task);
    result.data.bytes()[0] ^= faulty_ ? 1 : 0;
    events_.push_back({Event::Kind::replied, node, {ticket, result}});
  }
  std::optional<Event> wait(double /*seconds*/) override {
    Event event = events_.front();
    events_.pop_front();
    return event;
  }

 private:
  std::vector<Node> nodes_;
  bool faulty_;
  std::deque<Event> events_;
};

class FakeTestbed final : public Testbed {
 public:
  FakeTestbed(std::string_view placement, unsigned nodes)
      : emulates(placement == "cluster"), placement_(placement), nodes_(nodes) {}

  std::string_view placement() const override { return placement_; }
  unsigned nodes() const override { return nodes_; }
  unsigned nodes_on_this_host(unsigned /*first*/) const override { return 0; }
  bool can_emulate() const override { return emulates; }
  std::vector<Node> workers() const override { return {}; }
  Facts facts() const override { return {}; }
  void check(const Configuration& /*configuration*/) const override {}
  JobSettings settings_for(const Configuration& /*configuration*/) const override { return {}; }
  std::unique_ptr<Pool> pool_for(const Configuration& configuration, bool /*unused*/) override {
    order.push_back(configuration.nodes);
    return std::make_unique<InlinePool>(configuration.nodes, configuration.nodes == faulty_nodes);
  }

  bool emulates;
  unsigned faulty_nodes = 0;
  std::vector<unsigned> order;

 private:
  std::string_view placement_;
  unsigned nodes_;
};

}  // namespace counterchain::test
