#include "coordinator/schedule/node_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "common/base/host.hpp"

namespace counterchain {

// One task running and one waiting for each thread, and one on its way in each direction. Of long
// tasks, one in reserve keeps a node busy.
unsigned NodeTable::full_window(std::size_t node) const {
  return (usual_.long_running ? 1 : 2) * (pool_.nodes()[node].threads + 1);
}

bool NodeTable::has_room(std::size_t node) const {
  // A queue on a slow node would only leave others waiting for it at the end. But no other
  // node can take on a chain's queue.
  const bool slow = !pool_.traits().is_in_process && !usual_.place &&
                    standing_[node].seconds_per_task > 4 * best_pace_;
  return prompt(node) && !owes_trial(node) &&
         standing_[node].outstanding < (slow ? pool_.nodes()[node].threads : full_window(node));
}

bool NodeTable::any(const std::function<bool(std::size_t)>& test) const {
  for (std::size_t node = 0; node < size(); ++node) {
    if (test(node)) {
      return true;
    }
  }
  return false;
}

std::size_t NodeTable::capacity() const {
  std::size_t total = 0;
  for (std::size_t node = 0; node < size(); ++node) {
    total += full_window(node);
  }
  return total;
}

std::optional<std::size_t> NodeTable::least_loaded(
    const std::function<bool(std::size_t)>& test) const {
  const auto load = [&](std::size_t node) {
    return static_cast<double>(standing_[node].outstanding) / pool_.nodes()[node].threads;
  };
  std::optional<std::size_t> best;
  for (std::size_t node = 0; node < size(); ++node) {
    if ((!best || load(node) < load(*best)) && has_room(node) && test(node)) {
      best = node;
    }
  }
  return best;
}

void NodeTable::answered(std::size_t node, double sent_at, double now, unsigned held_when_sent) {
  const auto blend = [](double& average, double sample) {
    average = average == 0 ? sample : 0.75 * average + 0.25 * sample;
  };
  Standing& standing = standing_[node];
  --standing.outstanding;
  heard_from(node, now);
  const double seconds = now - sent_at;
  blend(standing.latency, seconds);
  blend(standing.seconds_per_task, seconds / static_cast<double>(divide_rounding_up(
                                                 held_when_sent, pool_.nodes()[node].threads)));
  best_pace_ = standing.seconds_per_task;
  for (std::size_t other = 0; other < size(); ++other) {
    if (standing_[other].seconds_per_task > 0 && usable(other)) {
      best_pace_ = std::min(best_pace_, standing_[other].seconds_per_task);
    }
  }
}

bool NodeTable::hopeless() const {
  return !any([&](std::size_t node) {
    return usable(node) || (pool_.traits().nodes_return && !pool_.nodes()[node].up);
  });
}

Error NodeTable::failure(const std::string& cause) const {
  std::vector<Node> nodes = pool_.nodes();
  const std::optional<Error>& first = standing_.front().dismissal;
  // If every node gave one kind of reason, such as a full disk, that is the job's reason.
  bool unanimous = true;
  for (std::size_t node = 0; node < size(); ++node) {
    const std::optional<Error>& dismissal = standing_[node].dismissal;
    unanimous = unanimous && dismissal && dismissal->failure() == first->failure();
    if (dismissal) {
      nodes[node].problem = dismissal->what();
    } else if (nodes[node].up) {
      nodes[node].problem = idle(node) ? "idle" : "it has not replied";
    }
  }
  // Local workers have our limits, and ZeroMQ drops a connection that it has no memory for.
  Phrase hint = pool_.traits().is_remote ? "" : limit_behind(ENOMEM);
  // Others may only be down.
  for (const Standing& standing : standing_) {
    hint = hint.spelled().empty() && standing.dismissal ? standing.dismissal->hint_phrase() : hint;
  }
  if (hint.spelled().empty()) {
    hint = {"check the workers with {}, or raise {} if they are only slow", Subcommand{"status"},
            Setting{"timeout"}};
  }
  return {unanimous ? first->failure() : Failure::workers,
          fmt::format("{}: {}", cause, list_problems(nodes)),
          unanimous ? first->hint_phrase() : hint};
}

std::string list_problems(const std::vector<Node>& nodes) {
  std::map<std::string, std::string> names_by_problem;
  for (const Node& node : nodes) {
    std::string& names = names_by_problem[node.problem];
    names += (names.empty() ? "" : ", ") + node.name;
  }
  std::string list;
  for (const auto& [problem, names] : names_by_problem) {
    list += fmt::format("{}{}: {}", list.empty() ? "" : "; ", names, problem);
  }
  return list;
}

}  // namespace counterchain
