#include "common/task/chain_ends.hpp"

#include <utility>

namespace counterchain {

Reply ChainEnds::answer(const Ticket& ticket, const Task& task,
                        const std::function<Result(const Task&)>& way) {
  const Demands demands = demands_of(task);
  if (!demands.place) {
    return counterchain::answer(ticket, task, way);
  }
  return counterchain::answer(ticket, task, [&](const Task& /*same*/) {
    End before = replace(demands.place->chain, {});
    Result result = demands.lacks_start && before.next_number == demands.place->number
                        ? way(starting_from(task, std::move(before.states)))
                        : way(task);
    if (!demands.place->is_last) {
      replace(demands.place->chain, {demands.place->number + 1, result.states});
    }
    return result;
  });
}

void ChainEnds::wipe() {
  const std::scoped_lock lock(mutex_);
  ends_ = {};
}

ChainEnds::End ChainEnds::replace(unsigned chain, End end) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(ends_.at(chain), std::move(end));
}

}  // namespace counterchain
