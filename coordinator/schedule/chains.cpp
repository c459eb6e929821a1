#include "coordinator/schedule/chains.hpp"

namespace counterchain {

void Chains::ended(const Assignment& assignment, const Result& result, std::size_t node) {
  if (const std::optional<ChainPlace>& place = assignment.demands.place) {
    ends_[place->chain] = {place->number + 1, result.states, node};
  }
}

// With its states, a task can be sent again, rechecked or run here like any other. A chain whose
// node is lost therefore continues from its last reply.
bool Chains::start(Assignment& assignment) const {
  Demands& demands = assignment.demands;
  const auto end = demands.lacks_start ? ends_.find(demands.place->chain) : ends_.end();
  if (end == ends_.end() || end->second.next_number != demands.place->number) {
    return false;
  }
  assignment.task = std::make_shared<Task>(starting_from(*assignment.task, end->second.states));
  demands.lacks_start = false;
  // If another node had to step in, the chain stays with it.
  assignment.preferred_node = end->second.node;
  return true;
}

void Chains::sent(const Assignment& assignment, std::size_t node) {
  if (const std::optional<ChainPlace>& place = assignment.demands.place) {
    next_numbers_[{node, place->chain}] = place->number + 1;
  }
}

bool Chains::can_run(const Assignment& assignment, std::size_t node) const {
  const Demands& demands = assignment.demands;
  if (!demands.lacks_start) {
    return true;
  }
  const auto next = next_numbers_.find({node, demands.place->chain});
  return next != next_numbers_.end() && next->second == demands.place->number;
}

void Chains::forget(std::size_t node) {
  std::erase_if(next_numbers_, [&](const auto& each) { return each.first.first == node; });
}

}  // namespace counterchain
