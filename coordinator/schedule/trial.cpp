#include "coordinator/schedule/trial.hpp"

#include <fmt/core.h>

#include "common/task/execute.hpp"

namespace counterchain {

Trial::Trial(const Task& model)
    : model_(without_data(model)),
      kind_(fmt::format("{} {} {} {} {}", loop_of(model_), model_.scheme.description(),
                        model_.scheme.processes(), model_.kernel, width_of(model_))) {}

bool Trial::is_owed_by(const Node& node) const {
  return node.trials_passed && !node.trials_passed->contains(kind_);
}

std::shared_ptr<const Task> Trial::task() {
  if (!task_) {
    task_ = std::make_shared<Task>(sample_of(model_, 16 * kibibyte));
    right_ = summary_of(execute_here(*task_));
  }
  return task_;
}

std::optional<Error> Trial::judge(const Node& node, const Reply& reply) {
  const auto* result = std::get_if<Result>(&reply.outcome);
  if (result == nullptr) {
    return std::get<Error>(reply.outcome);
  }
  if (!fits(*result, *task()) || summary_of(*result) != right_) {
    return Error(Failure::workers,
                 fmt::format("its build, {}, computes {} differently from this one", node.build,
                             model_.scheme.description()),
                 "install one build on all hosts, and give a changed cipher a name of its own");
  }
  // It may have been restarted with our own build since it replied.
  if (node.trials_passed) {
    node.trials_passed->insert(kind_);
  }
  return std::nullopt;
}

}  // namespace counterchain
