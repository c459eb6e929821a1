#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/task/result.hpp"

namespace counterchain {

// Which coordinators have tasks with shared files here, and have not heard of them lately. A thread
// that waits for a file server cannot say so itself.
class StorageWaits {
 public:
  static constexpr double word_seconds = 0.25;

  void begin(const std::string& route, const Ticket& ticket);
  void end(const std::string& route);
  bool any() const { return !by_route_.empty(); }
  // Those that are due another word, which they are then taken to have had.
  std::vector<std::pair<std::string, Ticket>> take_due();

 private:
  struct Wait {
    Ticket latest;
    std::size_t tasks = 0;
    double told_at = 0;
  };
  std::map<std::string, Wait> by_route_;
};

}  // namespace counterchain
