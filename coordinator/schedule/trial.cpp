#include "coordinator/schedule/trial.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/version.hpp"
#include "common/task/execute.hpp"

namespace counterchain {
namespace {

// A variant goes by its family's name, as in a worker's list.
std::string_view family_name(const Cipher& cipher) {
  return cipher.name.substr(0, cipher.name.find(':'));
}

Error other_version(const Cipher& cipher, std::string_view sign) {
  return {
      Failure::workers,
      fmt::format("it has another version of the plug-in {}, and {}", family_name(cipher), sign),
      "start it again with the same file as --plugin"};
}

}  // namespace

std::optional<Error> plugin_difference(const Node& node, const Cipher& cipher) {
  if (!cipher.is_plugin()) {
    return std::nullopt;
  }
  const auto theirs =
      std::ranges::find(node.machine.ciphers, family_name(cipher), &CipherKernels::name);
  if (theirs == node.machine.ciphers.end()) {
    return Error(Failure::workers,
                 fmt::format("it has not loaded the plug-in {}", family_name(cipher)),
                 "start it with --plugin FILE, since no code is sent to a worker");
  }
  // A source and a library cannot be compared, so there the trial alone decides.
  const std::string_view ours = cipher.plugin_version;
  if (theirs->plugin_version != ours &&
      theirs->plugin_version.starts_with(ours.substr(0, ours.find(' ')))) {
    return other_version(cipher, fmt::format("its {} is not our {}", theirs->plugin_version, ours));
  }
  return std::nullopt;
}

Trial::Trial(const Task& model)
    : model_(without_data(model)),
      kind_(fmt::format("{} {} {} {} {}", loop_of(model_), model_.scheme.description(),
                        model_.scheme.processes(), model_.kernel, width_of(model_))) {}

bool Trial::is_owed_by(const Node& node) const {
  return node.trials_passed && !node.trials_passed->contains(kind_) &&
         (node.build != build_hash() || model_.scheme.cipher().is_plugin());
}

std::shared_ptr<const Task> Trial::task() {
  if (!task_) {
    task_ = std::make_shared<Task>(sample_of(model_, 16 * kibibyte));
    right_ = summary_of(execute_here(*task_));
  }
  return task_;
}

std::optional<Error> Trial::judge(const Node& node, const Reply& reply) {
  const Cipher& cipher = model_.scheme.cipher();
  if (std::optional<Error> difference = plugin_difference(node, cipher)) {
    return difference;
  }
  const auto* result = std::get_if<Result>(&reply.outcome);
  if (result == nullptr) {
    return std::get<Error>(reply.outcome);
  }
  if (!fits(*result, *task()) || summary_of(*result) != right_) {
    if (cipher.is_plugin()) {
      return other_version(cipher, "computes it differently");
    }
    return Error(Failure::workers,
                 fmt::format("its build, {}, computes {} differently from this one", node.build,
                             model_.scheme.description()),
                 "install one build on all hosts, and give a changed cipher a name of its own");
  }
  // It may have gone down since it replied.
  if (node.trials_passed) {
    node.trials_passed->insert(kind_);
  }
  return std::nullopt;
}

}  // namespace counterchain
