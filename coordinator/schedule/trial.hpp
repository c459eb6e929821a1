#pragma once

#include "coordinator/schedule/pool.hpp"

namespace counterchain {

// A small task like a job's own, which a worker of another build must get right before it has any.
// A cipher that was edited under its old name would otherwise seal garbage under valid tags. No
// build's hash covers a plug-in, so for one every worker must.
class Trial {
 public:
  // No job has a task with this id.
  static constexpr std::uint64_t id = UINT64_MAX;

  explicit Trial(const Task& model);

  bool is_owed_by(const Node& node) const;
  std::shared_ptr<const Task> task();
  // Why the node cannot be used, or else nothing, and the node's pass is recorded.
  std::optional<Error> judge(const Node& node, const Reply& reply);

 private:
  Task model_;
  std::string kind_;
  std::shared_ptr<const Task> task_;
  Digest right_{};
};

// Why a worker cannot run that cipher, if it is a plug-in and the worker's own word shows it.
std::optional<Error> plugin_difference(const Node& node, const Cipher& cipher);

}  // namespace counterchain
