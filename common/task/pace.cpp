#include "common/task/pace.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "common/base/clock.hpp"
#include "common/task/execute.hpp"

namespace counterchain {
namespace {

// A task of the same shape, on made-up data.
Task sample_of(const Task& task) {
  // A `ccm` message may have to be under 64 KiB.
  constexpr std::size_t size = 60 * kibibyte;
  Task sample{task.operation, task.scheme, task.kernel, task.key, task.pieces};
  for (Piece& piece : sample.pieces) {
    piece.size = size / sample.pieces.size() / max_block_size * max_block_size;
  }
  sample.data = Buffer(sample.size());
  fill_random(sample.data.bytes());
  if (task.operation == Operation::open_segment) {
    // A segment whose tag is wrong would not be decrypted.
    sample.operation = Operation::seal_segment;
    sample.data = execute(sample).data;
    sample.pieces[0].size = sample.data.size();
    sample.operation = Operation::open_segment;
  }
  return sample;
}

// The best of many runs, since whatever else the host does only adds time.
double measure_seconds_per_byte(const Task& task) {
  constexpr double budget_seconds = 0.02;
  constexpr int least_runs = 5;
  const Task sample = sample_of(task);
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
