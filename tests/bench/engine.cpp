// Times Reader in small and large steps, and how soon a job that is stuck can be cancelled.
// Usage: engine_bench SEALED_FILE KEY_FILE WORKER_PROGRAM

#include "coordinator/engine/engine.hpp"

#include <fmt/core.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <thread>

#include "common/base/clock.hpp"
#include "common/base/file.hpp"

namespace counterchain {
namespace {

constexpr int rounds = 7;

void time_reader(const std::string& path, const Keys& keys) {
  const std::array<std::size_t, 2> steps{4000, mebibyte};
  std::array<double, 2> best{INFINITY, INFINITY};
  for (std::size_t run = 0; run < steps.size() * rounds; ++run) {
    const Reader reader(path, keys);
    Bytes part(steps[run % 2]);
    const double start = wall_seconds();
    for (std::uint64_t offset = 0; reader.read(offset, part) != 0;) {
      offset += part.size();
    }
    best[run % 2] = std::min(best[run % 2], wall_seconds() - start);
  }
  fmt::print(
      "| `Reader`, 4 kB steps | {:.3f} | 1 MiB steps | {:.3f} | {:.2f}× the time | ≤ 2{} |\n",
      best[0], best[1], best[0] / best[1], best[0] > 2 * best[1] ? ", missed" : "");
}

void time_cancelling(std::string_view beside, const std::function<void(const Control&)>& job) {
  double worst = 0;
  double longest_silence = 0;
  for (int round = 0; round < rounds; ++round) {
    std::stop_source stop;
    std::atomic<double> asked_at = 0;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(150 + 7 * round));
      asked_at = wall_seconds();
      stop.request_stop();
    });
    double heard_at = wall_seconds();
    try {
      job({stop.get_token(), [&](auto...) {
             longest_silence = std::max(longest_silence, wall_seconds() - heard_at);
             heard_at = wall_seconds();
           }});
      throw std::runtime_error("the job ended before it was cancelled");
    } catch (const Cancelled&) {
      worst = std::max(worst, wall_seconds() - asked_at);
    }
  }
  fmt::print("| {} | {:.3f} | {:.3f} | ≤ 0.2 and 0.1{} |\n", beside, worst, longest_silence,
             worst > 0.2 || longest_silence > 0.1 ? ", missed" : "");
}

void run(const std::string& path, const Keys& keys, const std::string& worker) {
  time_reader(path, keys);
  fmt::print(
      "\n| Cancelled beside | Worst seconds | Between progress calls | Target "
      "|\n|---|--:|--:|--:|\n");
  const std::string out = path + ".out";
  time_cancelling("A busy job", [&](const Control& control) {
    Engine().seal("/dev/zero", out, keys, {}, control);
  });
  time_cancelling("A blocked pipe", [&](const Control& control) {
    const Pipe pipe = make_pipe("a pipe");
    Engine().open(path, Sink::descriptor(pipe.writing.descriptor()), keys, {}, control);
  });
  time_cancelling("A hung worker", [&](const Control& control) {
    Engine engine({.placement = {.local = 1, .worker_program = worker}});
    engine.seal(Source::memory({}), "/dev/null", keys);
    if (pid_t child = 0; std::ifstream("/proc/thread-self/children") >> child) {
      kill(child, SIGSTOP);
    }
    engine.open(path, out, keys, {}, control);
  });
  time_cancelling("Argon2", [&](const Control& control) {
    Engine().seal(path, out, {.passphrase = [] { return Secret(bytes_of("words")); }}, {}, control);
  });
}

}  // namespace
}  // namespace counterchain

int main(int argc, char** argv) {
  if (argc != 4) {
    return 2;
  }
  counterchain::run(argv[1], {.keys = {argv[2]}}, argv[3]);
}
