#pragma once

#include <array>
#include <mutex>

#include "common/task/execute.hpp"

namespace counterchain {

// Where a node's latest task of each of a job's chains ended, so that the next can be sent before
// that is known. Threads may share it, and must run each chain's tasks one after another.
class ChainEnds {
 public:
  // As the free answer(), for any task of the job.
  Reply answer(const Ticket& ticket, const Task& task,
               const std::function<Result(const Task&)>& way = execute);
  void wipe();

 private:
  struct End {
    std::uint64_t next_number = 0;
    std::vector<Secret> states;
  };

  End replace(unsigned chain, End end);

  std::mutex mutex_;
  std::array<End, max_processes> ends_;
};

}  // namespace counterchain
