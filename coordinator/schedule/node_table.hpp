#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "coordinator/schedule/pool.hpp"
#include "coordinator/schedule/trial.hpp"

namespace counterchain {

// What one job has learnt of a pool's nodes: which it can use, how busy and how fast each is.
class NodeTable {
 public:
  explicit NodeTable(const Pool& pool) : pool_(pool), standing_(pool.nodes().size()) {}

  std::size_t size() const { return standing_.size(); }
  bool usable(std::size_t node) const {
    return pool_.nodes()[node].up && !standing_[node].dismissal;
  }
  // It has let no task go overdue since it last answered.
  bool prompt(std::size_t node) const { return usable(node) && !standing_[node].late; }
  bool has_room(std::size_t node) const;
  bool idle(std::size_t node) const { return has_room(node) && standing_[node].outstanding == 0; }
  bool any(const std::function<bool(std::size_t)>& test) const;
  // How many tasks all nodes could hold.
  std::size_t capacity() const;

  // Of the nodes with room that pass the test.
  std::optional<std::size_t> least_loaded(const std::function<bool(std::size_t)>& test) const;

  // Returns the number of tasks that the node now holds.
  unsigned sent(std::size_t node) { return ++standing_[node].outstanding; }
  void answered(std::size_t node, double sent_at, double now, unsigned held_when_sent);
  void heard_from(std::size_t node, double now) {
    standing_[node].answered_at = now;
    standing_[node].late = false;
  }
  // It is late if it has been silent since that time.
  void expect_answer_since(std::size_t node, double time) {
    standing_[node].late = standing_[node].late || standing_[node].answered_at <= time;
  }
  void forget_tasks(std::size_t node) { standing_[node].outstanding = 0; }

  // From sending a task to its reply, lately. Zero until there has been one.
  double latency(std::size_t node) const { return standing_[node].latency; }

  // The job's tasks are like this one.
  void expect(const Demands& demands) { usual_ = demands; }

  // From now on, a node that owes this trial has no room.
  void require(const Trial& trial) { trial_ = &trial; }
  bool owes_trial(std::size_t node) const {
    return trial_ != nullptr && trial_->is_owed_by(pool_.nodes()[node]);
  }
  std::optional<double> on_trial_since(std::size_t node) const {
    return standing_[node].on_trial_since;
  }
  void set_on_trial_since(std::size_t node, std::optional<double> time) {
    standing_[node].on_trial_since = time;
  }

  // It takes no further part, unless it joins anew.
  void dismiss(std::size_t node, const Error& reason) { standing_[node].dismissal = reason; }
  void readmit(std::size_t node) { standing_[node] = {}; }

  // No node is usable, and none is expected back.
  bool hopeless() const;
  // Says what is wrong with each node.
  Error failure(const std::string& cause) const;

 private:
  struct Standing {
    unsigned outstanding = 0;
    double latency = 0;
    double seconds_per_task = 0;
    double answered_at = -HUGE_VAL;
    bool late = false;
    std::optional<double> on_trial_since;
    std::optional<Error> dismissal;
  };

  unsigned full_window(std::size_t node) const;

  const Pool& pool_;
  const Trial* trial_ = nullptr;
  Demands usual_;
  std::vector<Standing> standing_;
  // The least seconds_per_task of any usable node.
  double best_pace_ = 0;
};

// "NAME: PROBLEM" for each, with nodes that share a problem named together.
std::string list_problems(const std::vector<Node>& nodes);

}  // namespace counterchain
