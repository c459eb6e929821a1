#pragma once

#include <bitset>
#include <memory>
#include <optional>

#include "common/task/result.hpp"

namespace counterchain {

// Some of a raw `cc` message's processes.
using Processes = std::bitset<max_processes>;

// Counting from 1, as the paper does.
inline std::vector<unsigned> numbers_of(const Processes& processes) {
  std::vector<unsigned> numbers;
  for (unsigned index = 0; index < processes.size(); ++index) {
    if (processes[index]) {
      numbers.push_back(index + 1);
    }
  }
  return numbers;
}

struct Assignment {
  // Unique within the job. Lower ones are needed sooner.
  std::uint64_t id = 0;
  std::shared_ptr<const Task> task;
  // Gets the task unless it is down or its window is full.
  std::optional<std::size_t> preferred_node{};
  Processes processes{};
  // The task checks that node's work, so it goes to another, or else runs on this thread.
  std::optional<std::size_t> checked_node{};
  Demands demands = demands_of(*task);
};

// A job, as the scheduler sees it. It ends when it has nothing to give and nothing is out.
class TaskSource {
 public:
  virtual ~TaskSource() = default;

  // A chain's tasks come in its order. Nothing means: not before another result comes, unless it is
  // starved.
  virtual std::optional<Assignment> next() = 0;
  // The last call of next() waited a moment for input, in vain. Ask again.
  virtual bool starved() const { return false; }
  // If so, a task that fails to read or write comes back with a fault, and its node is not blamed.
  virtual bool examines_failed_reads() const { return false; }
  // Once for each task, in any order, with a result that fits it.
  virtual void take(const Assignment& assignment, const Result& result, std::size_t node) = 0;
  // For every result: how long its task waited at its node before it could run.
  virtual void note_queueing(double /*seconds*/) {}
  // What to send for a second attempt. take() gets the task that was the first to finish.
  virtual std::shared_ptr<const Task> again(const Assignment& assignment) {
    return assignment.task;
  }
  // A node's refusal, with any hint that the job can add.
  virtual Error explained(const Error& refusal) const { return refusal; }
  // No more results are wanted, so long tasks on this process's threads should end.
  virtual void abandon() noexcept {}
};

}  // namespace counterchain
