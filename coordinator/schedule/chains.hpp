#pragma once

#include <map>

#include "coordinator/schedule/task_source.hpp"

namespace counterchain {

// How far each of a job's chains has been answered, and where its next task can be sent ahead.
// Tasks of no chain pass through untouched.
class Chains {
 public:
  // For a task's first answer. Those of one chain come in its order.
  void ended(const Assignment& assignment, const Result& result, std::size_t node);
  // If the task lacks its start and that is now known, it gets it, and so can run anywhere.
  // Returns whether it did.
  bool start(Assignment& assignment) const;

  void sent(const Assignment& assignment, std::size_t node);
  bool can_run(const Assignment& assignment, std::size_t node) const;
  // The node has lost its tasks, and their states.
  void forget(std::size_t node);

 private:
  struct End {
    std::uint64_t next_number = 0;
    std::vector<Secret> states;
    std::size_t node = 0;
  };

  std::map<unsigned, End> ends_;
  // By node and chain: the number after that of the latest task that it was sent.
  std::map<std::pair<std::size_t, unsigned>, std::uint64_t> next_numbers_;
};

}  // namespace counterchain
