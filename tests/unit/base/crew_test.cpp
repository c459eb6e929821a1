#include "common/base/crew.hpp"

#include <gtest/gtest.h>

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace counterchain::test {
namespace {

struct Tally {
  std::multiset<std::size_t> numbers;
  std::set<std::thread::id> threads;
  unsigned most_at_once = 0;
};

// On a busy host, a thread's share could be taken before that thread first runs. So once the crew
// has had time to call for help, the steps wait for so many threads.
Tally tally_of(Crew& crew, std::size_t count, std::size_t awaited_threads = 1) {
  constexpr std::size_t steps_before_help = 8;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  std::condition_variable stepped;
  Beneath files("/");
  Tally tally;
  std::mutex mutex;
  std::atomic<unsigned> at_once = 0;
  const auto step = [&](std::size_t number, Beneath& /*own*/) {
    const unsigned now = ++at_once;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    --at_once;
    std::unique_lock lock(mutex);
    tally.numbers.insert(number);
    tally.threads.insert(std::this_thread::get_id());
    tally.most_at_once = std::max(tally.most_at_once, now);
    stepped.notify_all();
    stepped.wait_until(lock, deadline, [&] {
      return tally.numbers.size() <= steps_before_help || tally.threads.size() >= awaited_threads;
    });
    return 1;
  };
  crew.for_each(count, files, step, [] {});
  return tally;
}

TEST(Crew, SlowStepsAreSharedOutWithinItsSizeAndEachIsTakenOnce) {
  Crew crew(5);
  const Tally tally = tally_of(crew, 300, 5);
  EXPECT_EQ(tally.numbers.size(), 300);
  EXPECT_EQ(std::set(tally.numbers.begin(), tally.numbers.end()).size(), 300);
  EXPECT_GE(tally.threads.size(), 5);
  EXPECT_LE(tally.most_at_once, 5);
}

TEST(Crew, QuickStepsStayOnTheCallersThread) {
  Crew crew(5, 1, 3600);
  EXPECT_EQ(tally_of(crew, 50).threads, std::set{std::this_thread::get_id()});
}

TEST(Crew, AFailureOnAnyThreadEndsAllAndFreesThem) {
  Crew crew(4, 1, 0);
  Beneath files("/");
  for (const std::size_t bad : {0, 50, 99}) {
    const auto step = [&](std::size_t number, Beneath& /*own*/) {
      return number == bad ? throw Error(Failure::io, "bad") : 1;
    };
    EXPECT_THROW(crew.for_each(100, files, step, [] {}), Error);
  }
  EXPECT_GE(tally_of(crew, 100, 4).threads.size(), 4);
}

}  // namespace
}  // namespace counterchain::test
