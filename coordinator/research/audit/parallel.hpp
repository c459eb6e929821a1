#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace counterchain {

// {work(0), ..., work(count - 1)}, whatever the number of threads. Rethrows what `work` throws.
template <typename Work>
auto map_in_parallel(std::size_t count, unsigned threads, const Work& work) {
  using Value = decltype(work(count));
  static_assert(!std::is_same_v<Value, bool>, "threads cannot share a vector<bool>");
  std::vector<Value> results(count);
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      results[i] = work(i);
    }
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<std::size_t>(threads, count)) {
    others.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& other : others) {
    other.get();
  }
  return results;
}

}  // namespace counterchain
