#include "worker/storage_waits.hpp"

#include "common/base/clock.hpp"

namespace counterchain {

void StorageWaits::begin(const std::string& route, const Ticket& ticket) {
  Wait& wait = by_route_.try_emplace(route, Wait{.told_at = wall_seconds()}).first->second;
  wait.latest = ticket;
  ++wait.tasks;
}

void StorageWaits::end(const std::string& route) {
  Wait& wait = by_route_.at(route);
  wait.told_at = wall_seconds();
  if (--wait.tasks == 0) {
    by_route_.erase(route);
  }
}

std::vector<std::pair<std::string, Ticket>> StorageWaits::take_due() {
  std::vector<std::pair<std::string, Ticket>> due;
  for (auto& [route, wait] : by_route_) {
    if (const double now = wall_seconds(); now > wait.told_at + 2 * word_seconds) {
      wait.told_at = now;
      due.emplace_back(route, wait.latest);
    }
  }
  return due;
}

}  // namespace counterchain
