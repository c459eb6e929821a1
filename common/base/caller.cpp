#include "common/base/caller.hpp"

#include <future>
#include <thread>

namespace counterchain {

using Seconds = std::chrono::duration<double>;

void Caller::tell(Notice notice, const Phrase& text) const {
  if (on_notice) {
    on_notice(notice, text.spelled(speller));
  }
}

void Caller::pulse() const {
  if (on_pulse) {
    on_pulse();
  }
}

void Caller::wait_until(const std::function<bool()>& condition) const {
  for (double pause = 1e-4; !condition(); pause = std::min(2 * pause, pulse_seconds)) {
    pulse();
    std::this_thread::sleep_for(Seconds(pause));
  }
}

void Caller::wait_for(const std::function<void()>& work) const {
  if (!on_pulse) {
    work();
    return;
  }
  std::packaged_task<void()> task(work);
  std::future<void> done = task.get_future();
  std::thread thread;
  try {
    thread = std::thread(std::move(task));
  } catch (const std::system_error&) {
    // Under a limit on threads.
    work();
    return;
  }
  try {
    while (done.wait_for(Seconds(pulse_seconds)) != std::future_status::ready) {
      pulse();
    }
  } catch (...) {
    thread.detach();
    throw;
  }
  thread.join();
  done.get();
}

}  // namespace counterchain
