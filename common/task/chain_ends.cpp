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
    End& end = ends_.at(demands.place->chain);
    End before = std::exchange(end, {});
    Result result = demands.lacks_start && before.next_number == demands.place->number
                        ? way(starting_from(task, std::move(before.states)))
                        : way(task);
    if (!demands.place->is_last) {
      end = {demands.place->number + 1, result.states};
    }
    return result;
  });
}

}  // namespace counterchain
