#include "coordinator/pool/first_nodes.hpp"

#include <fmt/core.h>

namespace counterchain {
namespace {

class FirstNodes final : public Pool {
 public:
  FirstNodes(Pool& whole, std::size_t count) : whole_(whole) {
    for (std::size_t node = 0; node < count; ++node) {
      check(node);
      nodes_.emplace_back(whole.nodes()[node]).threads = 1;
    }
  }

  PoolTraits traits() const override { return whole_.traits(); }
  const std::vector<Node>& nodes() const override { return nodes_; }
  double now() override { return whole_.now(); }
  void end_job() noexcept override { whole_.end_job(); }

  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    const auto in_turn = std::make_shared<Task>(*task);
    in_turn->pacing.one_at_a_time = true;
    whole_.send(node, ticket, in_turn);
  }

  std::optional<Event> wait(double seconds) override {
    std::optional<Event> event = whole_.wait(seconds);
    if (!event || event->node >= nodes_.size()) {
      return std::nullopt;
    }
    if (event->kind != Event::Kind::replied) {
      throw missing(event->node);
    }
    // Otherwise the scheduler would go on without it.
    if (const auto* refusal = std::get_if<Error>(&event->reply.outcome)) {
      throw refusal->at(nodes_[event->node].name);
    }
    return event;
  }

 private:
  Error missing(std::size_t index) const {
    const Node& node = whole_.nodes()[index];
    return {Failure::workers,
            fmt::format("the experiment needs {}: {}", node.name,
                        node.up ? "it has reconnected" : node.problem),
            {"N nodes are the first N listed; {} shows each worker", Subcommand{"status"}}};
  }

  void check(std::size_t index) const {
    const Node& first = whole_.nodes().front();
    const Node& node = whole_.nodes()[index];
    if (!node.up) {
      throw missing(index);
    }
    if (node.build != first.build) {
      throw Error(Failure::workers,
                  fmt::format("the workers are of mixed builds: {} runs {}, and {} runs {}",
                              first.name, first.build, node.name, node.build),
                  "their times cannot be compared; install one build on all of them");
    }
  }

  Pool& whole_;
  std::vector<Node> nodes_;
};

}  // namespace

std::unique_ptr<Pool> first_nodes(Pool& whole, std::size_t count) {
  return std::make_unique<FirstNodes>(whole, count);
}

}  // namespace counterchain
