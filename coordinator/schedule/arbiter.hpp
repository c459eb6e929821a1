#pragma once

#include "coordinator/schedule/pool.hpp"
#include "coordinator/schedule/task_source.hpp"

namespace counterchain {

struct Answer {
  std::size_t node;
  Digest summary;
};

// Judges nodes' answers to one task, if need be by running it on this thread.
class Arbiter {
 public:
  explicit Arbiter(const Pool& pool) : pool_(pool) {}

  // Returns our own result, and throws unless the answer agrees.
  Result check(const Assignment& assignment, const Answer& answer) const;
  // Throws unless both agree. A task that is done has lost its data, and so cannot show who erred.
  void compare(const Assignment& assignment, const Answer& first, const Answer& second,
               bool is_done) const;

 private:
  Error computes_wrongly(const Assignment& assignment, const Answer& answer) const;

  const Pool& pool_;
};

}  // namespace counterchain
