// Measures every contender in interleaved rounds, then prints each comparison as a Markdown row.
// Usage: kernel_bench [TEXT] [--benchmark_...]   TEXT keeps the comparisons whose title holds it.

#include "tests/bench/kernels/comparison.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace counterchain::bench {
namespace {

std::vector<std::vector<Comparison> (*)()>& makers() {
  static std::vector<std::vector<Comparison> (*)()> all;
  return all;
}

// Keeps each contender's best round, in MB/s: noise from a shared host only ever slows a round.
class BestSpeeds : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) {
        double& best = speeds_[run.run_name.function_name];
        best = std::max(best, static_cast<double>(run.iterations * message_size) /
                                  run.real_accumulated_time / 1e6);
      }
    }
  }

  double of(const Contender& contender) const {
    const auto found = speeds_.find(contender.name);
    return found == speeds_.end() ? 0 : found->second;
  }

 private:
  std::map<std::string, double> speeds_;
};

void register_once(const Contender& contender) {
  static std::map<std::string, Work> registered;
  if (!contender.work || !registered.emplace(contender.name, contender.work).second) {
    return;
  }
  benchmark::RegisterBenchmark(
      contender.name.c_str(), [work = contender.work](benchmark::State& state) {
        constexpr std::size_t margin = 4096;
        alignas(margin) static std::uint8_t memory[message_size + 2 * margin];
        const MutableBytes data(memory + margin, message_size);
        fill_random(data.first(margin));
        for (std::size_t at = margin; at < data.size(); at += margin) {
          copy_bytes(data.first(margin), data.subspan(at));
        }
        while (state.KeepRunning()) {
          work(data);
          benchmark::ClobberMemory();
        }
      });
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
             speeds.of(peer), ratio, comparison.target,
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
  return 0;
}

}  // namespace

Comparisons::Comparisons(std::vector<Comparison> (*make)()) { makers().push_back(make); }

}  // namespace counterchain::bench

int main(int argc, char** argv) { return counterchain::bench::run(argc, argv); }
