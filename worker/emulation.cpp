#include "worker/emulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "common/base/clock.hpp"
#include "common/task/pace.hpp"

namespace counterchain {
namespace {

double emulated_seconds(const Task& task, double speed) {
  const double seconds =
      std::max(task.pacing.least_seconds, speed < 1 ? steady_seconds(task) / speed : 0);
  // Nothing calls a task back, so a longer one would hold a thread long after its job had ended.
  constexpr double longest = 60;
  if (seconds > longest) {
    throw Error(Failure::usage,
                fmt::format("at this speed a task would take {:.0f} s, and the limit is {}",
                            seconds, longest),
                {}, ErrorCode::too_slow);
  }
  return seconds;
}

}  // namespace

void slow_down(Reply& reply, const Task& task, double speed, const std::stop_token& stop) {
  if (!std::holds_alternative<Result>(reply.outcome)) {
    return;
  }
  double seconds = 0;
  try {
    seconds = emulated_seconds(task, speed);
  } catch (const Error& error) {
    reply = {reply.ticket, error};
  } catch (const std::bad_alloc&) {
    reply = {reply.ticket, Error(Failure::workers, "out of memory")};
  }
  if (seconds == 0) {
    return;
  }
  auto& result = std::get<Result>(reply.outcome);
  result.compute_seconds = std::max(result.compute_seconds, result.setup_seconds + seconds);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const std::chrono::duration<double> left(reply.stay.started + seconds - wall_seconds());
  std::condition_variable_any().wait_for(lock, stop, left, [] { return false; });
  reply.stay.finished = wall_seconds();
}

}  // namespace counterchain
