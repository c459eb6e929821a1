#pragma once

#include <algorithm>
#include <deque>
#include <limits>
#include <map>

#include "common/task/chain_ends.hpp"
#include "coordinator/schedule/pool.hpp"

namespace counterchain::test {

// Nodes on a virtual clock that really execute their tasks, and fail as they are told to.
class FaultyPool final : public Pool {
 public:
  enum class Fault {
    dies,
    restarts,
    hangs,
    resumes,
    garbles,
    malformed,
    refuses,
    forgets_states,
    drops_a_reply,
    miscomputes,
    ends_wrongly,
    accuses
  };
  // The faults before this one must cost no more than a retry.
  static constexpr auto survivable = static_cast<std::uint64_t>(Fault::miscomputes);

  static constexpr double setup_seconds = 0.025;

  explicit FaultyPool(std::size_t count) : machines_(count) {
    for (std::size_t i = 0; i < count; ++i) {
      nodes_.push_back({.name = "node" + std::to_string(i)});
    }
  }

  void set_seconds_per_task(std::size_t node, double seconds) {
    machines_[node].seconds_per_task = seconds;
  }
  // That many tasks are dealt to it, though it runs them one at a time.
  void set_threads(std::size_t node, unsigned threads) { nodes_[node].threads = threads; }
  void plan(double time, std::size_t node, Fault fault) {
    plan_.emplace(time, std::pair(node, fault));
  }

  // Of another build, which gets every task wrong if it is `edited`.
  void give_other_build(std::size_t node, bool edited) {
    nodes_[node].trials_passed = std::make_shared<std::set<std::string>>();
    machines_[node].edited = edited;
  }
  std::size_t tasks_sent_to(std::size_t node) const { return machines_[node].tasks_sent; }
  // Tasks that were sent without their start, and later had to be sent again.
  std::size_t resent_after_going_ahead() const { return resent_after_going_ahead_; }

  PoolTraits traits() const override { return {.is_remote = true, .nodes_return = true}; }
  const std::vector<Node>& nodes() const override { return nodes_; }
  double now() override { return now_; }

  void send(std::size_t node, const Ticket& ticket, std::shared_ptr<const Task> task) override {
    Machine& machine = machines_[node];
    ++machine.tasks_sent;
    resent_after_going_ahead_ += sent_ahead_.erase({ticket.job, ticket.task});
    if (demands_of(*task).lacks_start) {
      sent_ahead_.emplace(ticket.job, ticket.task);
    }
    if (machine.queue.empty()) {
      machine.done_at = now_ + machine.seconds_per_task;
    }
    machine.queue.emplace_back(ticket, std::move(task));
  }

  void end_job() noexcept override {
    for (Machine& machine : machines_) {
      machine.queue.clear();
    }
  }

  std::optional<Event> wait(double seconds) override {
    const double limit = now_ + seconds;
    for (;;) {
      const auto machine = std::ranges::min_element(machines_, {}, &Machine::next_reply);
      const double fault_time = plan_.empty() ? never : plan_.begin()->first;
      now_ = std::max(now_, std::min({machine->next_reply(), fault_time, limit}));
      if (machine->next_reply() <= now_) {
        return reply_from(machine - machines_.begin());
      }
      if (fault_time > now_) {
        return std::nullopt;
      }
      const auto [node, fault] = plan_.extract(plan_.begin()).mapped();
      if (std::optional<Event> event = strike(node, fault)) {
        return event;
      }
    }
  }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  struct Machine {
    double seconds_per_task = 0.1;
    std::optional<Fault> fault;
    bool edited = false;
    std::size_t tasks_sent = 0;
    std::deque<std::pair<Ticket, std::shared_ptr<const Task>>> queue;
    double done_at = 0;
    ChainEnds ends;

    Reply answer_next() {
      const auto [ticket, task] = queue.front();
      queue.pop_front();
      return ends.answer(ticket, *task);
    }

    double next_reply() const { return queue.empty() || fault == Fault::hangs ? never : done_at; }
  };

  std::optional<Event> strike(std::size_t node, Fault fault) {
    machines_[node].fault = fault;
    if (fault == Fault::forgets_states) {
      machines_[node].ends.wipe();
    }
    if (fault != Fault::dies && fault != Fault::restarts) {
      return std::nullopt;
    }
    machines_[node].queue.clear();
    machines_[node].ends.wipe();
    nodes_[node].up = fault == Fault::restarts;
    nodes_[node].problem = nodes_[node].up ? "" : "it died";
    return Event{nodes_[node].up ? Event::Kind::joined : Event::Kind::lost, node};
  }

  static void spoil(Result& result) {
    if (result.data.size() == 0) {
      result.forged = !result.forged;
    } else {
      result.data.bytes()[0] ^= 1;
    }
  }

  Event reply_from(std::size_t node) {
    Machine& machine = machines_[node];
    // A damaged frame ends the connection, which is then dialled anew.
    if (machine.fault == Fault::garbles) {
      plan(now_ + 0.25, node, Fault::restarts);
      return *strike(node, Fault::dies);
    }
    if (machine.fault == Fault::drops_a_reply && machine.queue.size() > 1) {
      machine.fault.reset();
      machine.answer_next();
    }
    Reply reply = machine.answer_next();
    machine.done_at = now_ + machine.seconds_per_task;
    if (!std::holds_alternative<Result>(reply.outcome)) {
      return {Event::Kind::replied, node, reply};
    }
    auto& result = std::get<Result>(reply.outcome);
    result.setup_seconds = setup_seconds;
    result.compute_seconds = setup_seconds + machine.seconds_per_task;
    reply.stay = {now_ - machine.seconds_per_task, now_ - machine.seconds_per_task, now_};
    if (machine.fault == Fault::malformed) {
      result.size += 100;
    } else if (machine.fault == Fault::miscomputes || machine.edited) {
      spoil(result);
    } else if (machine.fault == Fault::ends_wrongly) {
      result.states.at(0).writable()[0] ^= 1;
    } else if (machine.fault == Fault::accuses) {
      result = {.forged = true};
    } else if (machine.fault == Fault::refuses) {
      reply.outcome = Error(Failure::io, "the disk is full");
    }
    return {Event::Kind::replied, node, reply};
  }

  double now_ = 0;
  std::vector<Node> nodes_;
  std::vector<Machine> machines_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> sent_ahead_;
  std::size_t resent_after_going_ahead_ = 0;
  std::multimap<double, std::pair<std::size_t, Fault>> plan_;
};

}  // namespace counterchain::test
