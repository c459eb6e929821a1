#pragma once

#include <map>

#include "common/base/clock.hpp"
#include "common/task/result.hpp"

namespace counterchain {

// Which coordinators have tasks with shared files here, and have not heard of them lately. A thread
// that waits for a file server cannot say so itself.
class StorageWaits {
 public:
  static constexpr double word_seconds = 0.25;

  void begin(const std::string& route, const Ticket& ticket) {
    Wait& wait = by_route_.try_emplace(route, Wait{.told_at = wall_seconds()}).first->second;
    wait.latest = ticket;
    ++wait.tasks;
  }

  void end(const std::string& route) {
    Wait& wait = by_route_.at(route);
    wait.told_at = wall_seconds();
    if (--wait.tasks == 0) {
      by_route_.erase(route);
    }
  }

  bool any() const { return !by_route_.empty(); }

  // Calls `tell(route, reply)` for those that are due another word.
  void tell_those_due(const auto& tell) {
    for (auto& [route, wait] : by_route_) {
      if (const double now = wall_seconds(); now > wait.told_at + 2 * word_seconds) {
        wait.told_at = now;
        tell(route, Reply{wait.latest, Interim::waiting_for_storage});
      }
    }
  }

 private:
  struct Wait {
    Ticket latest;
    std::size_t tasks = 0;
    double told_at = 0;
  };
  std::map<std::string, Wait> by_route_;
};

}  // namespace counterchain
