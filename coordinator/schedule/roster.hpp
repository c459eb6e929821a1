#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// What one job has learnt of a pool's nodes: which it can use, how busy and how fast each is.
class Roster {
 public:
  explicit Roster(const Pool& pool) : pool_(pool), standing_(pool.nodes().size()) {}

  std::size_t size() const { return standing_.size(); }
  bool usable(std::size_t node) const {
    return pool_.nodes()[node].up && !standing_[node].dismissal;
  }
  bool has_room(std::size_t node) const;
  bool idle(std::size_t node) const { return usable(node) && standing_[node].outstanding == 0; }
  bool any(const std::function<bool(std::size_t)>& test) const;
  // How many tasks all nodes could hold.
  std::size_t capacity() const;

  // Of the nodes with room that pass the test.
  std::optional<std::size_t> least_loaded(const std::function<bool(std::size_t)>& test) const;

  // Returns the number of tasks that the node now holds.
  unsigned sent(std::size_t node) { return ++standing_[node].outstanding; }
  void answered(std::size_t node, double seconds, unsigned held_when_sent);
  void forget_tasks(std::size_t node) { standing_[node].outstanding = 0; }

  // From sending a task to its reply, lately. Zero until there has been one.
  double latency(std::size_t node) const { return standing_[node].latency; }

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
    std::optional<Error> dismissal;
  };

  unsigned full_window(std::size_t node) const;

  const Pool& pool_;
  std::vector<Standing> standing_;
  // The least seconds_per_task of any usable node.
  double best_pace_ = 0;
};

// "NAME: PROBLEM" for each, with nodes that share a problem named together.
std::string list_problems(const std::vector<Node>& nodes);

}  // namespace counterchain
