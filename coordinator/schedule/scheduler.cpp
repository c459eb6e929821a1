#include "coordinator/schedule/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/task/execute.hpp"
#include "coordinator/schedule/arbiter.hpp"
#include "coordinator/schedule/chains.hpp"
#include "coordinator/schedule/node_table.hpp"
#include "coordinator/schedule/pending_writes.hpp"
#include "coordinator/schedule/trial.hpp"

namespace counterchain {
namespace {

// How often overdue tasks are looked for.
constexpr double tick_seconds = 0.05;

struct Attempt {
  std::uint32_t number;
  std::size_t node;
  double sent_at;
  unsigned held_by_node;
  // The same on the pool's clock, which never stands still.
  double left_at;
  // Only if attempts differ.
  std::shared_ptr<const Task> own_task;
  // When its node could first have begun it. In a chain, that is when the task before ended.
  double due_from = sent_at;
};

// A task stays here until it is done and every attempt at it has been accounted for.
struct Entry {
  Assignment assignment;
  bool done = false;
  std::vector<Attempt> outstanding{};
  std::uint32_t attempts = 0;
  // Kept only if there will be another to compare it with.
  std::optional<Answer> first_answer{};

  bool involves(std::size_t node) const {
    return std::ranges::count(outstanding, node, &Attempt::node) != 0 || node_to_check() == node;
  }

  std::optional<std::size_t> node_to_check() const {
    return first_answer ? first_answer->node : assignment.checked_node;
  }
};

Trip trip_of(const Entry& entry, const Attempt& attempt, const Reply& reply, double received) {
  return {.node = attempt.node,
          .task = entry.assignment.id,
          .bytes = entry.assignment.demands.bytes,
          .processes = entry.assignment.processes,
          .repeated = entry.done || entry.first_answer,
          .sent = attempt.left_at,
          .stay = reply.stay,
          .received = received};
}

class Scheduler {
 public:
  Scheduler(TaskSource& source, Pool& pool, const ScheduleSettings& settings, const Caller& caller)
      : source_(source),
        pool_(pool),
        settings_(settings),
        caller_(caller),
        nodes_(pool),
        max_open_(2 * nodes_.capacity()),
        max_bytes_in_flight_(settings.max_bytes_in_flight == 0 ? usual_bytes_in_flight(pool)
                                                               : settings.max_bytes_in_flight) {
    job_ = load_le64(Secret::random(sizeof job_).view().data());
    for (const Node& node : pool.nodes()) {
      stats_.nodes.push_back({.name = node.name, .speed = pool.speed_of(stats_.nodes.size())});
    }
  }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() {
    source_.abandon();
    pool_.end_job();
  }

  ScheduleStats run() {
    for (;;) {
      place_waiting();
      const bool source_waits = draw_from_source();
      const bool starved = source_waits && source_.starved();
      if (source_waits && !starved && open_ == 0) {
        break;
      }
      const bool heard = starved ? handle_arrivals() : handle_next(tick_seconds);
      if (!pool_.traits().is_in_process) {
        if (settings_.duplicate_overdue) {
          look_for_overdue(source_waits || saturated());
        }
        give_up_if_stuck(!heard);
      }
    }
    await_pending_writes();
    align_clocks(stats_.timeline.trips, nodes_.size());
    return std::move(stats_);
  }

 private:
  // Stands still while the job reads and writes, so that a slow pipe makes no worker look late.
  double now() { return pool_.now() - stats_.cut_seconds - stats_.join_seconds; }

  template <typename Action>
  void timed(double& total, const Action& action) {
    const double start = pool_.now();
    action();
    total += pool_.now() - start;
  }

  bool saturated() const { return open_ >= max_open_ || bytes_in_flight_ >= max_bytes_in_flight_; }

  // Returns true if it stopped because the source had nothing to give.
  bool draw_from_source() {
    while (open_ == 0 ||
           (!saturated() && nodes_.any([&](std::size_t node) { return nodes_.has_room(node); }))) {
      std::optional<Assignment> next;
      double seconds = 0;
      timed(seconds, [&] { next = source_.next(); });
      // Workers are attended to while the input stalls, so their clock runs.
      stats_.cut_seconds += !next && source_.starved() ? 0 : seconds;
      if (!next) {
        return true;
      }
      if (open_ == 0) {
        last_progress_ = now();
      }
      if (!trial_) {
        prepare_nodes(*next);
      }
      chains_.start(*next);
      if (settings_.even_shares && !next->preferred_node) {
        next->preferred_node = next->id % nodes_.size();
      }
      ++open_;
      bytes_in_flight_ += next->demands.carried_bytes;
      if (!place(entries_.emplace(next->id, Entry{*next}).first->second)) {
        waiting_.insert(next->id);
      }
    }
    return false;
  }

  void prepare_nodes(const Assignment& first) {
    nodes_.require(trial_.emplace(*first.task));
    nodes_.expect(first.demands);
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      put_on_trial(node);
    }
  }

  void put_on_trial(std::size_t node) {
    if (nodes_.usable(node) && nodes_.owes_trial(node)) {
      nodes_.set_on_trial_since(node, now());
      pool_.send(node, {job_, Trial::id, 1}, trial_->task());
    }
  }

  void place_waiting() {
    for (const std::uint64_t id : std::exchange(waiting_, {})) {
      if (!place(entries_.at(id))) {
        waiting_.insert(id);
      }
    }
  }

  bool place(Entry& entry) {
    const auto eligible = [&](std::size_t node) {
      return nodes_.prompt(node) && !entry.involves(node) &&
             chains_.can_run(entry.assignment, node);
    };
    const std::optional<std::size_t> preferred = entry.assignment.preferred_node;
    const bool wanted = preferred && eligible(*preferred);
    const bool honoured = wanted && nodes_.has_room(*preferred);
    if (wanted && !honoured) {
      const std::optional<double> since = nodes_.on_trial_since(*preferred);
      if (settings_.even_shares ||
          (since && now() - *since < patience(entry.assignment, *preferred))) {
        return false;
      }
    }
    if (const std::optional<std::size_t> node =
            honoured ? preferred : nodes_.least_loaded(eligible)) {
      send(entry, *node);
      return true;
    }
    if (const std::optional<std::size_t> checked = entry.node_to_check();
        checked && (nodes_.idle(*checked) || !nodes_.any(eligible))) {
      confirm_here(entry);
      return true;
    }
    return false;
  }

  void send(Entry& entry, std::size_t node) {
    const bool second_opinion = entry.first_answer && entry.attempts == 1;
    stats_.retries += entry.attempts == 0 || second_opinion ? 0 : 1;
    if (entry.attempts != 0) {
      entry.assignment.task = source_.again(entry.assignment);
    }
    waiting_.erase(entry.assignment.id);
    const Ticket ticket{job_, entry.assignment.id, ++entry.attempts};
    const Demands& demands = entry.assignment.demands;
    entry.outstanding.push_back(
        {ticket.attempt, node, now(), nodes_.sent(node), pool_.now(),
         demands.retry == Retry::differs ? entry.assignment.task : nullptr});
    chains_.sent(entry.assignment, node);
    if (demands.writes) {
      pending_writes_.sent(node, ticket);
    }
    timed(stats_.send_seconds, [&] { pool_.send(node, ticket, entry.assignment.task); });
  }

  // How old a task must be to count as overdue, by that node's standards.
  double patience(const Assignment& assignment, std::size_t node) const {
    constexpr double slow_link_bytes_per_second = 10e6;
    const double latency = nodes_.latency(node);
    const bool is_long = assignment.demands.long_running;
    const std::uint64_t sent = is_long ? 0 : assignment.demands.bytes;
    const double cautious = std::min(settings_.timeout_seconds / 4,
                                     2 + static_cast<double>(sent) / slow_link_bytes_per_second);
    const double least =
        latency == 0 || assignment.preferred_node || is_long ? cautious : std::min(cautious, 0.25);
    return std::max(least, std::min(1.5 * latency, settings_.timeout_seconds / 2));
  }

  void look_for_overdue(bool nothing_else_to_send) {
    if (now() < last_overdue_check_ + tick_seconds / 2) {
      return;
    }
    last_overdue_check_ = now();
    for (const auto& [id, entry] : entries_) {
      for (const Attempt& attempt : entry.outstanding) {
        const double due_since = last_overdue_check_ - patience(entry.assignment, attempt.node);
        if (attempt.due_from < due_since) {
          nodes_.expect_answer_since(attempt.node, due_since);
        }
      }
    }
    requeue_stalled_chains();
    if (nothing_else_to_send) {
      duplicate_overdue();
    }
  }

  // By the standards of a node that could take it over.
  bool is_overdue(const Entry& entry, const Attempt& attempt, std::size_t node) const {
    return last_overdue_check_ - attempt.due_from > patience(entry.assignment, node);
  }

  bool is_with_a_prompt_node(const Entry& entry) const {
    return std::ranges::any_of(entry.outstanding,
                               [&](const Attempt& attempt) { return nodes_.prompt(attempt.node); });
  }

  // All the rest of a chain waits for its next task, so that cannot wait for an idle node.
  void requeue_stalled_chains() {
    for (const auto& [id, entry] : entries_) {
      const Demands& demands = entry.assignment.demands;
      if (demands.place && !demands.lacks_start && !entry.done && !entry.outstanding.empty() &&
          !is_with_a_prompt_node(entry) && nodes_.any([&](std::size_t node) {
            return nodes_.prompt(node) && is_overdue(entry, entry.outstanding.back(), node);
          })) {
        waiting_.insert(id);
      }
    }
  }

  bool must_stay_with_its_node(const Entry& entry) const {
    const Demands& demands = entry.assignment.demands;
    return demands.lacks_start ||
           (demands.retry == Retry::agrees_after_silence && is_with_a_prompt_node(entry));
  }

  // This one rule handles both hung workers and slow ones. Heartbeats would drop a worker that is
  // only busy, and would miss a stuck thread.
  void duplicate_overdue() {
    std::vector<std::size_t> idle;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_.idle(node)) {
        idle.push_back(node);
      }
    }
    // Nodes known to be fast go first, and those never heard from, last.
    std::ranges::stable_sort(idle, {}, [&](std::size_t node) {
      return std::pair(nodes_.latency(node) == 0, nodes_.latency(node));
    });
    for (const std::size_t node : idle) {
      const auto overdue = std::ranges::find_if(entries_, [&](const auto& item) {
        const Entry& entry = item.second;
        // Once a second attempt is overdue too, every idle node gets one. Trying many hung nodes in
        // turn would outlast the timeout.
        return !entry.done && !entry.outstanding.empty() && !must_stay_with_its_node(entry) &&
               is_overdue(entry, entry.outstanding[entry.outstanding.size() > 1 ? 1 : 0], node);
      });
      if (overdue == entries_.end()) {
        return;
      }
      if (overdue->second.involves(node)) {
        confirm_here(overdue->second);
      } else {
        send(overdue->second, node);
      }
    }
  }

  void give_up_if_stuck(bool heard_nothing) {
    if (open_ == 0) {
      return;
    }
    // With nobody left, stop a little early, so that the program has ended within the timeout.
    const bool deserted = !nodes_.any([&](std::size_t node) { return nodes_.usable(node); });
    const double waited = now() - std::max(last_progress_, storage_awaited_at_);
    if (nodes_.hopeless() || (deserted && waited > 0.9 * settings_.timeout_seconds)) {
      throw nodes_.failure("no worker is left");
    }
    // Replies may be queued behind this event, but a node that flaps cannot keep the job alive.
    if (waited > settings_.timeout_seconds + (heard_nothing ? 0 : 1)) {
      throw nodes_.failure(
          storage_awaited_at_ > last_progress_
              ? fmt::format("the workers have waited {:.0f} seconds for the shared storage",
                            now() - last_progress_)
              : fmt::format("no progress for {} seconds", settings_.timeout_seconds));
    }
  }

  // A file server takes minutes to restart, but a mount may also hang for good.
  // A worker's word that it is waiting therefore extends the timeout, but is not progress.
  void wait_for_storage_of(std::size_t node) {
    constexpr double most_timeouts = 10;
    const double timeout = settings_.timeout_seconds;
    if (now() > last_progress_ + timeout && storage_awaited_at_ <= last_progress_ + timeout) {
      caller_.tell(Notice::info, pool_.nodes()[node].name + " is waiting for the shared storage");
    }
    storage_awaited_at_ = std::min(now(), last_progress_ + (most_timeouts - 1) * timeout);
  }

  void await_pending_writes() {
    constexpr double longest_wait = 3;
    const double deadline = now() + std::min(longest_wait, settings_.timeout_seconds);
    while (pending_writes_.may_be_answered() && now() < deadline) {
      handle_next(tick_seconds);
    }
    stats_.may_still_write = pending_writes_.task_ids();
  }

  // Each returns whether there was any event.
  bool handle_next(double seconds) {
    if (caller_.on_pulse) {
      timed(stats_.join_seconds, caller_.on_pulse);
    }
    const std::optional<Event> event = pool_.wait(seconds);
    if (event) {
      handle(*event);
    }
    return event.has_value();
  }

  bool handle_arrivals() {
    const bool any = handle_next(0);
    while (any && handle_next(0)) {
    }
    return any;
  }

  void handle(const Event& event) {
    const Node& node = pool_.nodes()[event.node];
    if (event.kind == Event::Kind::replied) {
      receive(event.node, event.reply);
      return;
    }
    take_back_tasks(event.node);
    pending_writes_.cut_off(event.node);
    if (event.kind == Event::Kind::lost) {
      caller_.tell(Notice::warning, fmt::format("lost {}: {}", node.name, node.problem));
    } else {
      nodes_.readmit(event.node);
      stats_.nodes[event.node].speed = pool_.speed_of(event.node);
      caller_.tell(Notice::info, node.name + " has joined");
      put_on_trial(event.node);
    }
  }

  void receive(std::size_t node, const Reply& reply) {
    if (reply.ticket.job != job_) {
      return;
    }
    if (const auto* interim = std::get_if<Interim>(&reply.outcome)) {
      *interim == Interim::advancing ? nodes_.heard_from(node, last_progress_ = now())
                                     : wait_for_storage_of(node);
    } else if (reply.ticket.task == Trial::id) {
      end_trial(node, reply);
    } else {
      end_attempt(node, reply);
    }
  }

  void end_attempt(std::size_t node, const Reply& reply) {
    pending_writes_.answered(node, reply.ticket);
    const auto found = entries_.find(reply.ticket.task);
    if (found == entries_.end()) {
      return;
    }
    Entry& entry = found->second;
    const auto attempt =
        std::ranges::find(entry.outstanding, reply.ticket.attempt, &Attempt::number);
    if (attempt == entry.outstanding.end() || attempt->node != node) {
      return;
    }
    const auto* result = std::get_if<Result>(&reply.outcome);
    const auto* refusal = std::get_if<Error>(&reply.outcome);
    if (result ? !fits(*result, *entry.assignment.task)
               : refusal->failure() != Failure::io || !source_.examines_failed_reads()) {
      dismiss(node, result ? Error(Failure::workers, "it sent a malformed reply")
                           : source_.explained(*refusal));
      return;
    }
    nodes_.answered(node, attempt->sent_at, now(), attempt->held_by_node);
    last_progress_ = now();
    source_.note_queueing(reply.stay.started - reply.stay.arrived);
    if (settings_.traced && result) {
      stats_.timeline.trips.push_back(trip_of(entry, *attempt, reply, pool_.now()));
    }
    if (attempt->own_task) {
      entry.assignment.task = attempt->own_task;
    }
    entry.outstanding.erase(attempt);
    if (!result) {
      finish(entry, node, {.faults = {{Fault::Kind::unreadable, 0, 0, refusal->what()}}});
    } else if (entry.assignment.demands.retry == Retry::differs || !result->faults.empty() ||
               (entry.done && !entry.first_answer)) {
      // No other attempt need agree with it, or none has left an answer to compare it with.
      finish(entry, node, *result);
    } else {
      accept(entry, node, *result);
    }
  }

  void end_trial(std::size_t node, const Reply& reply) {
    if (!nodes_.on_trial_since(node)) {
      return;
    }
    nodes_.set_on_trial_since(node, std::nullopt);
    if (const std::optional<Error> reason = trial_->judge(pool_.nodes()[node], reply)) {
      dismiss(node, *reason);
    }
  }

  void accept(Entry& entry, std::size_t node, const Result& result) {
    if (entry.first_answer) {
      arbiter_.compare(entry.assignment, *entry.first_answer, {node, summary_of(result)},
                       entry.done);
      finish(entry, entry.first_answer->node, result);
      return;
    }
    // It gives no states, so it must be settled before its chain's next reply.
    const bool accuses_data = result.forged && (settings_.recheck || !pool_.traits().is_in_process);
    pass_on_states(entry.assignment, result, node);
    if (settings_.recheck || accuses_data || !entry.outstanding.empty()) {
      entry.first_answer = {node, summary_of(result)};
    }
    // A faulty worker could report a bad tag too, so only our own result may call the data damaged.
    if (accuses_data) {
      confirm_here(entry);
    } else if (!settings_.recheck) {
      finish(entry, node, result);
    } else if (entry.outstanding.empty()) {
      waiting_.insert(entry.assignment.id);
    }
  }

  // The states need no confirming first: an answer that proves wrong ends the job, and no bytes
  // that follow from it reach a pipe or a named file.
  void pass_on_states(const Assignment& answered, const Result& result, std::size_t node) {
    if (!answered.demands.place) {
      return;
    }
    chains_.ended(answered, result, node);
    for (auto& [id, entry] : entries_) {
      if (chains_.start(entry.assignment)) {
        for (Attempt& attempt : entry.outstanding) {
          attempt.due_from = attempt.node == node ? now() : attempt.due_from;
        }
      }
    }
  }

  void confirm_here(Entry& entry) {
    const Result result = entry.first_answer ? arbiter_.check(entry.assignment, *entry.first_answer)
                                             : execute_here(*entry.assignment.task);
    last_progress_ = now();
    finish(entry, *entry.node_to_check(), result);
  }

  // May remove the entry.
  void finish(Entry& entry, std::size_t node, const Result& result) {
    if (!entry.done) {
      NodeStats& credited = stats_.nodes[node];
      credited.compute_seconds +=
          result.compute_seconds - (credited.tasks == 0 ? 0 : result.setup_seconds);
      ++credited.tasks;
      credited.bytes += entry.assignment.demands.bytes;
      credited.processes |= entry.assignment.processes;
      --open_;
      bytes_in_flight_ -= entry.assignment.demands.carried_bytes;
      timed(stats_.join_seconds, [&] { source_.take(entry.assignment, result, node); });
      entry.done = true;
      waiting_.erase(entry.assignment.id);
    }
    if (entry.outstanding.empty()) {
      entries_.erase(entries_.find(entry.assignment.id));
    } else {
      entry.assignment.task = std::make_shared<Task>(without_data(*entry.assignment.task));
    }
  }

  void dismiss(std::size_t node, const Error& reason) {
    if (pool_.traits().is_in_process) {
      throw Error(reason);
    }
    nodes_.dismiss(node, reason);
    take_back_tasks(node);
    if (!nodes_.hopeless()) {
      caller_.tell(Notice::warning,
                   fmt::format("going on without {}: {}", pool_.nodes()[node].name, reason.what()));
    }
  }

  void take_back_tasks(std::size_t node) {
    nodes_.forget_tasks(node);
    chains_.forget(node);
    for (auto& [id, entry] : entries_) {
      std::erase_if(entry.outstanding,
                    [&](const Attempt& attempt) { return attempt.node == node; });
      if (entry.outstanding.empty() && !entry.done) {
        waiting_.insert(id);
      }
    }
    std::erase_if(entries_, [](const auto& item) {
      return item.second.done && item.second.outstanding.empty();
    });
  }

  TaskSource& source_;
  Pool& pool_;
  const ScheduleSettings& settings_;
  const Caller& caller_;
  NodeTable nodes_;
  Arbiter arbiter_{pool_};
  const std::size_t max_open_;
  const std::uint64_t max_bytes_in_flight_;
  std::uint64_t job_ = 0;
  std::optional<Trial> trial_;
  PendingWrites pending_writes_;
  Chains chains_;
  std::map<std::uint64_t, Entry> entries_;
  // Tasks that are not done, and need a node.
  std::set<std::uint64_t> waiting_;
  std::size_t open_ = 0;
  std::uint64_t bytes_in_flight_ = 0;
  double last_progress_ = 0;
  double storage_awaited_at_ = 0;
  double last_overdue_check_ = 0;
  ScheduleStats stats_;
};

}  // namespace

// Replies that have not been read yet can take as much memory again.
std::uint64_t usual_bytes_in_flight(const Pool& pool) {
  const std::uint64_t workers = pool.traits().reaches_storage ? 0 : pool.nodes().size();
  return std::max<std::uint64_t>(128, 2 * workers) * mebibyte;
}

ScheduleStats schedule(TaskSource& source, Pool& pool, const ScheduleSettings& settings,
                       const Caller& caller) {
  return Scheduler(source, pool, settings, caller).run();
}

}  // namespace counterchain
