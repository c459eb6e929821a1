// Measures how often analyze fails ideal data, which it reads from /dev/urandom.
// Usage: false_alarms [BITS SEQUENCES RUNS]
//   Exits 1 if over 2% of the runs fail. The default is 1000 single sequences at three lengths.
// Usage: false_alarms --pool BITS POOL DRAWS
//   Tests POOL sequences once, and draws runs of many sizes from them, to judge with and without
//   the limits. A draw inherits the pool's own unevenness, so sizes stop at a tenth of the pool.
//
// These shares of runs had a failure. In brackets is the share without the tests' limits on
// sequences, which are in coordinator/research/audit/nist/suite.cpp.
//
//        Bits   1 sequence   54            100           1000
//         128   0.2%         0.2%          0% (23%)      0% (100%)
//      10,000   0.4%         0.7%          0.5% (2.1%)   0.1% (99%)
//      65,536   0.4%         0.9% (2.5%)   0.3% (1.1%)   0.8% (72%)
//     100,000   0.7%         0.5% (1.1%)   0.5% (0.9%)   0.6% (20%)
//   1,000,000   0.8%         1.2%          1.1%          3.7%
//
// Each figure is of at least 1000 runs. Those for several sequences, and those for 65,536 bits, are
// from --pool, which leaves out the chi-square of the bytes. Drawing from one pool overstates the
// last column: at a million bits, even perfect tests would show 2.3%.

#include <fmt/core.h>

#include <map>
#include <random>
#include <thread>

#include "coordinator/research/audit/parallel.hpp"
#include "coordinator/research/audit/randomness.hpp"
#include "coordinator/research/audit/statistics.hpp"

namespace counterchain {
namespace {

using Names = std::vector<std::string_view>;

const unsigned threads = std::thread::hardware_concurrency();

Bytes ideal_bytes(std::size_t size) {
  Bytes bytes(size);
  open_input("/dev/urandom")->read(0, bytes);
  return bytes;
}

bool fails(std::optional<double> p_value) {
  return grade_of(p_value, randomness_level) == Grade::fail;
}

Names failed(const std::vector<nist::Result>& results) {
  Names names;
  for (const nist::Result& result : results) {
    if (fails(result.p_value())) {
      names.push_back(result.name);
    }
  }
  return names;
}

struct Alarms {
  std::size_t runs = 0;
  std::size_t failed_runs = 0;
  std::map<std::string_view, std::size_t> by_test;

  void add(const Names& names) {
    ++runs;
    failed_runs += names.empty() ? 0 : 1;
    for (const std::string_view name : names) {
      ++by_test[name];
    }
  }

  std::string text() const {
    std::string text = fmt::format("{} of {}", failed_runs, runs);
    if (failed_runs != 0) {
      const auto worst = std::ranges::max_element(by_test, {}, [](auto& t) { return t.second; });
      text += fmt::format(" ({} {})", worst->first, worst->second);
    }
    return text;
  }
};

bool check_runs(std::size_t bits, std::size_t sequences, std::size_t runs) {
  const auto run = [&](std::size_t) {
    const Bytes bytes = ideal_bytes(sequences * bits / 8);
    MemoryInput input(bytes);
    const Randomness found =
        measure_randomness(input, {.sequence_size = bits / 8, .sequences = sequences});
    Names names = failed(found.nist);
    if (fails(found.histogram.p_value())) {
      names.emplace_back("chi-square");
    }
    return names;
  };
  Alarms alarms;
  for (const Names& names : map_in_parallel(runs, threads, run)) {
    alarms.add(names);
  }
  const bool met = 50 * alarms.failed_runs <= runs;
  fmt::print("Ideal data, {} x {} bits: failed {}{}\n", sequences, bits, alarms.text(),
             met ? "" : ", over 2%");
  return met;
}

void draw_from_pool(std::size_t bits, std::size_t size, std::size_t draws) {
  const auto pool = map_in_parallel(
      size, threads, [&](std::size_t) { return nist::run_tests(ideal_bytes(bits / 8)); });
  std::vector<std::size_t> counts{1, 4, 16, 54, 55, 100, 300, 1000, 3000, 10'000, 30'000};
  std::erase_if(counts, [&](std::size_t count) { return 10 * count > size; });
  // For each count, what fails with the limits, then without.
  const auto draw = [&](std::size_t) {
    std::mt19937_64 random(std::random_device{}());
    std::vector<nist::Result> results;
    for (const nist::Test& test : nist::tests()) {
      results.push_back({&test, bits});
    }
    std::vector<std::array<Names, 2>> failures;
    for (const std::size_t count : counts) {
      while (results.front().sequences() < count) {
        const auto& p_values = pool[random() % size];
        for (std::size_t test = 0; test < results.size(); ++test) {
          results[test].add(p_values[test]);
        }
      }
      std::vector<nist::Result> unlimited = results;
      for (nist::Result& result : unlimited) {
        result.limit = nist::no_limit;
      }
      failures.push_back({failed(results), failed(unlimited)});
    }
    return failures;
  };
  const auto drawn = map_in_parallel(draws, threads, draw);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    Alarms limited;
    Alarms unlimited;
    for (const auto& failures : drawn) {
      limited.add(failures[i][0]);
      unlimited.add(failures[i][1]);
    }
    fmt::print("{} x {} bits: failed {}; without limits {}\n", counts[i], bits, limited.text(),
               unlimited.text());
  }
}

}  // namespace
}  // namespace counterchain

int main(int argc, char** argv) {
  using counterchain::check_runs;
  const auto number = [&](int i) { return std::stoull(argv[i]); };
  if (argc == 5 && std::string_view(argv[1]) == "--pool") {
    counterchain::draw_from_pool(number(2), number(3), number(4));
    return 0;
  }
  if (argc == 4) {
    return check_runs(number(1), number(2), number(3)) ? 0 : 1;
  }
  if (argc != 1) {
    return 2;
  }
  bool met = true;
  for (const std::size_t bits : {10'000, 100'000, 1'000'000}) {
    met = check_runs(bits, 1, 1000) && met;
  }
  return met ? 0 : 1;
}
