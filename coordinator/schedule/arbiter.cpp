#include "coordinator/schedule/arbiter.hpp"

#include <fmt/core.h>

#include "common/task/execute.hpp"

namespace counterchain {

Result Arbiter::check(const Assignment& assignment, const Answer& answer) const {
  Result result = execute_here(*assignment.task);
  if (summary_of(result) != answer.summary) {
    throw computes_wrongly(assignment, answer);
  }
  return result;
}

void Arbiter::compare(const Assignment& assignment, const Answer& first, const Answer& second,
                      bool is_done) const {
  if (first.summary == second.summary) {
    return;
  }
  if (!is_done) {
    const Digest right = summary_of(execute_here(*assignment.task));
    if (right == first.summary || right == second.summary) {
      throw computes_wrongly(assignment, right == first.summary ? second : first);
    }
  }
  throw Error(Failure::workers,
              fmt::format("{} and {} disagree about task {}", pool_.nodes()[first.node].name,
                          pool_.nodes()[second.node].name, assignment.id),
              {"run again with {}, which names the one that computes wrongly", Setting{"recheck"}});
}

Error Arbiter::computes_wrongly(const Assignment& assignment, const Answer& answer) const {
  return {Failure::workers,
          fmt::format("{} computes wrongly: its result for task {} is not the coordinator's",
                      pool_.nodes()[answer.node].name, assignment.id),
          "take it out of the cluster and check its hardware and build; do not trust what it has "
          "sealed"};
}

}  // namespace counterchain
