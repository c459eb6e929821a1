#include "coordinator/pool/simulated_pool.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/base/version.hpp"
#include "common/task/chain_ends.hpp"
#include "common/task/pace.hpp"
#include "common/wire/messages.hpp"
#include "coordinator/pool/simulated_link.hpp"

namespace counterchain {
namespace {

// The CPU time that a capped node in the lab spent on receiving a task and sending its reply.
double networking_seconds(std::uint64_t bytes_both_ways) {
  constexpr double for_a_task = 0.15e-3;
  constexpr double for_a_byte = 1e-9;
  return for_a_task + for_a_byte * static_cast<double>(bytes_both_ways);
}

// Every message crosses the coordinator's link and one node's. All links have one speed, and a
// node's carries a single connection, so its link is never the slower of the two.
class SimulatedPool final : public Pool {
 public:
  explicit SimulatedPool(const SimulatedLan& lan)
      : lan_(lan),
        latency_(shares_memory() ? 0 : lan.latency_seconds),
        outward_(lan.bits_per_second / 8, lan.nodes),
        inward_(lan.bits_per_second / 8, lan.nodes),
        free_at_(lan.nodes),
        has_copy_(lan.nodes),
        ends_(lan.nodes) {
    for (unsigned number = 1; number <= lan.nodes; ++number) {
      nodes_.push_back({.name = "simulated-" + std::to_string(number),
                        .build = std::string(build_hash()),
                        .round_trip_seconds = 2 * latency_});
    }
  }

  PoolTraits traits() const override {
    return {
        .placement = "simulated",
        .transport = shares_memory() ? "memory" : "tcp",
        .reaches_storage = shares_memory(),
        .is_in_process = shares_memory(),
        .has_network = !shares_memory(),
        .node_speed = lan_.node_speed,
        .link_bytes_per_second = lan_.bits_per_second / 8 * mebibyte / bytes_on_the_wire(mebibyte)};
  }
  const std::vector<Node>& nodes() const override { return nodes_; }
  double now() override { return time_ + thread_cpu_seconds() - resumed_at_; }

  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    const Frames frames = shares_memory() ? Frames() : encode(ticket, *task);
    std::uint64_t size = frames.header.size();
    if (lan_.full_copy_size == 0) {
      size += frames.data.size();
    } else if (!has_copy_[node]) {
      has_copy_[node] = true;
      size += lan_.full_copy_size;
    }
    const double start = now();
    journeys_.emplace(next_journey_, Journey{node, size, std::move(task), {ticket, {}}});
    steps_.emplace(start, Step{Stage::sent, next_journey_++});
    resume(start);
  }

  // Nothing but a reply can happen, so there is no use in returning before one does.
  std::optional<Event> wait(double seconds) override {
    const double start = now();
    while (!journeys_.empty()) {
      const double next_step = steps_.empty() ? INFINITY : steps_.begin()->first;
      const double out = outward_.turn_end();
      const double in = inward_.turn_end();
      if (out < next_step && out <= in) {
        end_turn(outward_, Stage::at_node);
      } else if (in < next_step) {
        end_turn(inward_, Stage::returned);
      } else if (std::optional<Event> event = take_step()) {
        resume(std::max(start, next_step));
        return event;
      }
    }
    resume(start + seconds);
    return std::nullopt;
  }

 private:
  // A task's way to its node, and its reply's way back.
  struct Journey {
    std::size_t node;
    // Of the message that is travelling.
    std::uint64_t size;
    std::shared_ptr<const Task> task;
    Reply reply;
  };

  enum class Stage { sent, at_node, computed, returned };

  struct Step {
    Stage stage;
    std::uint64_t journey;
  };

  // Goes on from that time, so the CPU time spent since it was read costs nothing.
  void resume(double time) {
    time_ = time;
    resumed_at_ = thread_cpu_seconds();
  }

  bool shares_memory() const { return std::isinf(lan_.bits_per_second); }

  void end_turn(SimulatedLink& link, Stage next) {
    const double time = link.turn_end();
    if (const std::optional<std::uint64_t> journey = link.end_turn()) {
      steps_.emplace(time + latency_, Step{next, *journey});
    }
  }

  std::optional<Event> take_step() {
    const auto [time, step] = *steps_.begin();
    steps_.erase(steps_.begin());
    Journey& journey = journeys_.at(step.journey);
    if (step.stage == Stage::returned) {
      Event event{Event::Kind::replied, journey.node, std::move(journey.reply)};
      journeys_.erase(step.journey);
      return event;
    }
    if (step.stage == Stage::at_node) {
      double& free_at = free_at_[journey.node];
      const double started = std::max(free_at, time);
      free_at = started + run(journey);
      journey.reply.stay = {time, started, free_at};
      steps_.emplace(free_at, Step{Stage::computed, step.journey});
    } else {
      (step.stage == Stage::sent ? outward_ : inward_)
          .add(time, journey.node, bytes_on_the_wire(journey.size), step.journey);
    }
    return std::nullopt;
  }

  Result result_of(const Task& task) const {
    const auto* spans = std::get_if<Spans>(&task.work);
    if (!lan_.output_is_unused || lan_.node_speed == 1 || spans == nullptr ||
        spans->payload.storage != nullptr || spans->direction != Direction::encrypt) {
      return execute(task);
    }
    Result result = execute(sample_of(task, spans->pieces.size() * max_block_size));
    result.size = task.size();
    result.data = spans->payload.data;
    return result;
  }

  // Returns how long the node takes.
  double run(Journey& journey) {
    const double start = thread_cpu_seconds();
    journey.reply = ends_[journey.node].answer(journey.reply.ticket, *journey.task,
                                               std::bind_front(&SimulatedPool::result_of, this));
    double seconds = thread_cpu_seconds() - start;
    if (auto* result = std::get_if<Result>(&journey.reply.outcome);
        result && lan_.node_speed != 1) {
      // As in emulation, a key's set-up is not slowed. It is measured afresh, noise and all.
      result->setup_seconds /= std::max(1.0, lan_.node_speed);
      seconds = result->compute_seconds =
          result->setup_seconds +
          steady_seconds(priced_as(*journey.task, lan_.node_cost)) / lan_.node_speed;
    }
    journey.task = nullptr;
    const Frames frames = encode(journey.reply);
    const std::uint64_t received =
        std::exchange(journey.size, frames.header.size() + frames.data.size());
    // A slower machine is a share of one core, which must also run the network.
    if (lan_.node_speed < 1 && lan_.node_cost == NodeCost::like_this_host && !shares_memory()) {
      seconds += networking_seconds(received + journey.size) / lan_.node_speed;
    }
    return seconds;
  }

  SimulatedLan lan_;
  double latency_;
  std::vector<Node> nodes_;
  double time_ = 0;
  double resumed_at_ = thread_cpu_seconds();
  SimulatedLink outward_;
  SimulatedLink inward_;
  std::vector<double> free_at_;
  std::vector<bool> has_copy_;
  std::vector<ChainEnds> ends_;
  std::map<std::uint64_t, Journey> journeys_;
  std::uint64_t next_journey_ = 0;
  // By their times.
  std::multimap<double, Step> steps_;
};

}  // namespace

std::unique_ptr<Pool> make_simulated_pool(const SimulatedLan& lan) {
  return std::make_unique<SimulatedPool>(lan);
}

}  // namespace counterchain
