#include "common/task/pace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "common/base/clock.hpp"
#include "common/task/call_counter.hpp"
#include "common/task/execute.hpp"

namespace counterchain {
namespace {

// The best of many runs, since whatever else the host does only adds time.
double measure_seconds_per_byte(const Task& sample) {
  constexpr double budget_seconds = 0.02;
  constexpr int least_runs = 5;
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
  const auto* spans = std::get_if<Spans>(&task.work);
  return std::tuple(loop_of(task), &select_kernel(scheme.cipher(), task.kernel),
                    reinterpret_cast<std::uintptr_t>(scheme.mode().run), scheme.generator(),
                    spans ? spans->pieces.size() : scheme.processes(), width_of(task));
}

// It is kept, so it must not hold a user's key, or a state that follows from one.
Task sample_without_secrets(const Task& task) {
  // A `ccm` message may have to be under 64 KiB.
  Task sample = sample_of(task, 60 * kibibyte);
  if (auto* spans = std::get_if<Spans>(&sample.work)) {
    sample.key = Secret::random(sample.key.size());
    for (Secret& state : spans->states) {
      if (const Generator* generator = task.scheme.generator()) {
        copy_bytes(generator->start(sample.key.view()).view(),
                   state.writable().last(generator->state_size));
      }
    }
  }
  return sample;
}

// By the mode's own code. What it calls once for each task is set-up, and cancels out.
std::uint64_t calls_for(const Task& task, const Spans& spans) {
  const Cipher& cipher = task.scheme.cipher();
  const auto calls_on = [&](std::size_t blocks) {
    CallCounter counter(cipher.block_size);
    Bytes data(blocks * cipher.block_size);
    Bytes state(task.scheme.sizes().state);
    const Span span{data, data, state};
    task.scheme.mode().run({cipher, counter, task.key.view()}, spans.direction, {&span, 1});
    return counter.take();
  };
  constexpr std::size_t sampled_blocks = 16;
  return divide_rounding_up(spans.size(), cipher.block_size) *
         (calls_on(2 * sampled_blocks) - calls_on(sampled_blocks)) / sampled_blocks;
}

struct Cost {
  Task sample;
  double first = measure_seconds_per_byte(sample);
  double seconds_per_byte = first;
  bool used = false;
};

struct Costs {
  std::mutex mutex;
  std::map<decltype(work_of(Task())), Cost> by_work;
};

Costs& costs() {
  static Costs& all = *new Costs;
  return all;
}

}  // namespace

Task priced_as(const Task& task, NodeCost cost) {
  const auto* spans = std::get_if<Spans>(&task.work);
  if (cost == NodeCost::like_this_host || spans == nullptr || task.scheme.generator() != nullptr) {
    return task;
  }
  const Cipher& cipher = task.scheme.cipher();
  return {Scheme({std::string(cipher.name), "cbc"}), task.kernel, task.key,
          Spans{.pieces = {{calls_for(task, *spans) * cipher.block_size}}}};
}

double steady_seconds(const Task& task) {
  const auto work = work_of(task);
  auto& [mutex, by_work] = costs();
  const std::scoped_lock lock(mutex);
  if (!by_work.contains(work)) {
    by_work.emplace(work, Cost{sample_without_secrets(task)});
  }
  Cost& cost = by_work.at(work);
  cost.used = true;
  return cost.seconds_per_byte * static_cast<double>(task.size());
}

void renew_steady_costs(const Task& anchor) {
  steady_seconds(anchor);
  auto& [mutex, by_work] = costs();
  const std::scoped_lock lock(mutex);
  Cost& fixed = by_work.at(work_of(anchor));
  fixed.used = false;
  fixed.seconds_per_byte = fixed.first;
  const double drift = measure_seconds_per_byte(fixed.sample) / fixed.first;
  for (auto& [work, cost] : by_work) {
    if (std::exchange(cost.used, false)) {
      cost.seconds_per_byte = measure_seconds_per_byte(cost.sample) / drift;
    }
  }
}

Result execute_at_pace(double speed, const std::stop_token& stop, const Task& task) {
  const double started = wall_seconds();
  Result result = execute(task);
  const double seconds =
      std::max(task.pacing.least_seconds, speed < 1 ? steady_seconds(task) / speed : 0);
  // Nothing calls a task back, so a longer one would hold a thread long after its job had ended.
  if (constexpr double longest = 60; seconds > longest) {
    throw Error(Failure::usage,
                fmt::format("at this speed a task would take {:.0f} s, and the limit is {}",
                            seconds, longest),
                {}, ErrorCode::too_slow);
  }
  if (seconds != 0) {
    result.compute_seconds = std::max(result.compute_seconds, result.setup_seconds + seconds);
  }
  const auto* pack = std::get_if<Pack>(&task.work);
  while (seconds != 0 && wall_seconds() < started + seconds && !stop.stop_requested()) {
    constexpr double longest_pause = 0.05;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(longest_pause, started + seconds - wall_seconds())));
    // Or else its node would seem to wait for the storage.
    if (pack != nullptr) {
      pack->root->advance(0);
    }
  }
  return result;
}

}  // namespace counterchain
