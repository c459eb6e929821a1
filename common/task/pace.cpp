#include "common/task/pace.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "common/base/clock.hpp"
#include "common/task/execute.hpp"

namespace counterchain {
namespace {

// The best of many runs, since whatever else the host does only adds time.
double measure_seconds_per_byte(const Task& task) {
  constexpr double budget_seconds = 0.02;
  constexpr int least_runs = 5;
  // A `ccm` message may have to be under 64 KiB.
  const Task sample = sample_of(task, 60 * kibibyte);
  const double start = thread_cpu_seconds();
  double best = INFINITY;
  for (int run = 0; run < least_runs || thread_cpu_seconds() < start + budget_seconds; ++run) {
    const Result result = execute(sample);
    best = std::min(best, result.compute_seconds - result.setup_seconds);
  }
  return best / static_cast<double>(sample.size());
}

// Spans of modes that run one loop, as `cbc` and `cc` do, share a cost.
auto work_of(const Task& task) {
  const Scheme& scheme = task.scheme;
  return std::tuple(task.operation, &select_kernel(scheme.cipher(), task.kernel),
                    reinterpret_cast<std::uintptr_t>(scheme.mode().run), scheme.generator(),
                    task.is_segment() ? scheme.processes() : task.pieces.size());
}

}  // namespace

double steady_seconds(const Task& task) {
  static std::mutex mutex;
  static std::map<decltype(work_of(task)), double> costs;
  const auto work = work_of(task);
  const std::scoped_lock lock(mutex);
  if (!costs.contains(work)) {
    costs.emplace(work, measure_seconds_per_byte(task));
  }
  return costs.at(work) * static_cast<double>(task.size());
}

}  // namespace counterchain
