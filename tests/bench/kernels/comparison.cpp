// Measures every contender in interleaved rounds, then prints each comparison as a Markdown row.
// Usage: kernel_bench [TEXT] [--benchmark_...]   TEXT keeps the comparisons whose title holds it.

#include "tests/bench/kernels/comparison.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/base/clock.hpp"

namespace counterchain::bench {
namespace {

std::vector<std::vector<Comparison> (*)()>& makers() {
  static std::vector<std::vector<Comparison> (*)()> all;
  return all;
}

std::string label(const Contender& contender) {
  return fmt::format("{}, {} bytes", contender.name, contender.size);
}

// Keeps each contender's best round: noise from a shared host only ever slows a round.
class BestSpeeds : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) {
        double& best = calls_per_second_[run.run_name.function_name];
        best = std::max(best, static_cast<double>(run.iterations) / run.real_accumulated_time);
      }
    }
  }

  // In MB/s.
  double of(const Contender& contender) const {
    const auto found = calls_per_second_.find(label(contender));
    return found == calls_per_second_.end()
               ? 0
               : found->second * static_cast<double>(contender.size) / 1e6;
  }

 private:
  std::map<std::string, double> calls_per_second_;
};

void measure(const Contender& contender, benchmark::State& state) {
  constexpr std::size_t margin = 4096;
  alignas(margin) static std::uint8_t memory[most_segments * message_size + 2 * margin];
  const MutableBytes data(memory + margin, contender.size);
  fill_random(data.first(margin));
  for (std::size_t at = margin; at < data.size(); at += margin) {
    copy_bytes(data.first(margin), data.subspan(at));
  }
  while (state.KeepRunning()) {
    if (contender.prepare) {
      contender.prepare(data);
    }
    const double start = wall_seconds();
    contender.work(data);
    benchmark::ClobberMemory();
    state.SetIterationTime(wall_seconds() - start);
  }
}

void register_once(const Contender& contender) {
  static std::set<std::string> registered;
  if (contender.work && registered.insert(label(contender)).second) {
    benchmark::RegisterBenchmark(label(contender).c_str(), [contender](benchmark::State& state) {
      measure(contender, state);
    })->UseManualTime();
  }
}

void print_absences(const std::vector<Comparison>& comparisons) {
  std::set<std::string> printed;
  for (const Comparison& comparison : comparisons) {
    for (const Contender& peer : comparison.peers) {
      if (!peer.absence.empty() && printed.insert(peer.absence).second) {
        fmt::print("\n{}\n", peer.absence);
      }
    }
  }
}

void print(const Comparison& comparison, const BestSpeeds& speeds) {
  const Contender& peer = *std::ranges::max_element(
      comparison.peers, {}, [&](const Contender& c) { return speeds.of(c); });
  const double speed = speeds.of(comparison.ours);
  if (speed == 0 || speeds.of(peer) == 0) {
    fmt::print("| {} | not run | | | | |\n", comparison.title);
    return;
  }
  const double ratio = speed / speeds.of(peer);
  fmt::print("| {} | {:.0f} | {} | {:.0f} | {:.2f} | {}{} |\n", comparison.title, speed, peer.name,
             speeds.of(peer), ratio,
             comparison.target == 0 ? "None" : fmt::format("{}", comparison.target),
             ratio >= comparison.target ? "" : ", missed");
}

int run(int argc, char** argv) {
  std::vector<std::string> defaults{"--benchmark_enable_random_interleaving=true",
                                    "--benchmark_repetitions=15", "--benchmark_min_time=0.01"};
  std::vector<char*> arguments{argv[0]};
  for (std::string& flag : defaults) {
    arguments.push_back(flag.data());
  }
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  const std::string_view wanted = count > 1 ? arguments[1] : "";

  std::vector<Comparison> comparisons;
  for (const auto make : makers()) {
    for (Comparison& comparison : make()) {
      if (comparison.title.find(wanted) != std::string::npos) {
        register_once(comparison.ours);
        std::ranges::for_each(comparison.peers, register_once);
        comparisons.push_back(std::move(comparison));
      }
    }
  }
  BestSpeeds speeds;
  benchmark::RunSpecifiedBenchmarks(&speeds);
  fmt::print("| Work | MB/s | Peer | MB/s | Ratio | Target |\n|---|--:|---|--:|--:|--:|\n");
  for (const Comparison& comparison : comparisons) {
    print(comparison, speeds);
  }
  print_absences(comparisons);
  return 0;
}

}  // namespace

Comparisons::Comparisons(std::vector<Comparison> (*make)()) { makers().push_back(make); }

}  // namespace counterchain::bench

int main(int argc, char** argv) { return counterchain::bench::run(argc, argv); }
