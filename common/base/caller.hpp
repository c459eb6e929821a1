#pragma once

#include <memory>

#include "common/base/cleanup.hpp"
#include "common/base/phrase.hpp"

namespace counterchain {

// How long a wait for a file, a child or a connection lasts between two pulses.
inline constexpr double pulse_seconds = 0.02;

// All that a job has from the program that runs it. It is used on the job's own thread only, and
// any part may be missing.
struct Caller {
  Notify on_notice{};
  // Throws to cancel the job.
  std::function<void()> on_pulse{};
  Cleanups* cleanups = nullptr;
  Speller speller{};

  void tell(Notice notice, const Phrase& text) const;
  void pulse() const;

  // Pulses until it is true.
  void wait_until(const std::function<bool()>& condition) const;
  // For work that cannot be interrupted. A cancelled job leaves it to finish on a thread of its
  // own, so it must own all that it uses.
  void wait_for(const std::function<void()>& work) const;

  // Likewise, for work that gives something.
  template <typename Work>
  auto result_of(Work work) const {
    const auto result = std::make_shared<decltype(work())>();
    wait_for([result, work = std::move(work)] { *result = work(); });
    return std::move(*result);
  }
};

}  // namespace counterchain
