#include "common/base/crew.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>

#include "common/base/cleanup.hpp"
#include "common/base/clock.hpp"

namespace counterchain {

// One call of for_each(). A thread that has no numbers left takes half of the longest range.
class Crew::Shift {
 public:
  Shift(Crew& crew, std::size_t count, const Step& step, Cores cores)
      : crew_(crew), step_(step), cores_(cores), ranges_{{0, count}} {
    ++crew_.at_work_;
  }
  Shift(const Shift&) = delete;
  Shift& operator=(const Shift&) = delete;
  ~Shift() {
    stop(nullptr);
    threads_.clear();
    --crew_.at_work_;
  }

  void run(Beneath& files, const std::function<void()>& pulse) {
    Range& own = ranges_.front();
    while (const std::optional<std::size_t> number = next_in(own, true)) {
      if (crew_.waits() || (cores_ == Cores::all && *number % 16 == 0)) {
        call_for_help(files);
      }
      take_step(*number, files);
      pulse();
    }
    threads_.clear();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  struct Range {
    std::size_t next;
    std::size_t end;

    std::size_t size() const { return end - next; }
  };

  unsigned hands_wanted() const {
    return crew_.waits() ? crew_.size_
                         : std::min(crew_.size_, cores_ == Cores::all ? crew_.computing_ : 1);
  }

  Range half_of_the_longest(std::size_t least) {
    Range& longest = *std::ranges::max_element(ranges_, {}, &Range::size);
    const std::size_t end = longest.end;
    longest.end -= longest.size() < least ? 0 : (longest.size() + 1) / 2;
    return {longest.end, end};
  }

  std::optional<std::size_t> next_in(Range& range, bool stays) {
    const std::scoped_lock lock(mutex_);
    if (range.size() == 0 && (stays || crew_.at_work_ <= hands_wanted())) {
      range = half_of_the_longest(1);
    }
    return range.size() == 0 ? std::nullopt : std::optional(range.next++);
  }

  void take_step(std::size_t number, Beneath& files) {
    const double start = wall_seconds();
    const std::uint64_t calls = step_(number, files);
    crew_.note(wall_seconds() - start, calls);
  }

  void call_for_help(const Beneath& files) {
    // Starting a thread takes as long as some dozens of quick steps.
    const std::size_t least = crew_.waits() ? 1 : 128;
    while (may_start_threads_ && crew_.at_work_ < hands_wanted()) {
      const std::scoped_lock lock(mutex_);
      const Range half = half_of_the_longest(least);
      if (half.size() == 0) {
        return;
      }
      const auto range = ranges_.insert(ranges_.end(), half);
      try {
        const SignalsHeld held;
        threads_.emplace_back([this, range, own = files]() mutable { help(range, own); });
        ++crew_.at_work_;
      } catch (const std::system_error&) {
        // Under a limit on threads. The others will take its range.
        may_start_threads_ = false;
      }
    }
  }

  void help(std::list<Range>::iterator range, Beneath& files) {
    try {
      while (const std::optional<std::size_t> number = next_in(*range, false)) {
        take_step(*number, files);
      }
    } catch (...) {
      stop(std::current_exception());
    }
    const std::scoped_lock lock(mutex_);
    ranges_.erase(range);
    --crew_.at_work_;
  }

  void stop(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    failure_ = failure_ ? failure_ : failure;
    std::ranges::fill(ranges_, Range{0, 0});
  }

  Crew& crew_;
  const Step& step_;
  Cores cores_;
  std::mutex mutex_;
  // One for each thread, the caller's first.
  std::list<Range> ranges_;
  std::exception_ptr failure_;
  bool may_start_threads_ = true;
  std::vector<std::jthread> threads_;
};

unsigned Crew::usual_size() {
  // A thread holds a file, and the last directories on two ways.
  constexpr rlim_t descriptors_of_a_thread = 16;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<unsigned>(std::clamp<rlim_t>(limit.rlim_cur / descriptors_of_a_thread, 1, 64));
}

void Crew::note(double seconds, std::uint64_t calls) {
  const int before = slowness_;
  const bool is_slow = seconds > quick_call_seconds_ * static_cast<double>(calls);
  if (const int after = std::clamp(before + (is_slow ? 1 : -1), 0, most_slowness);
      after != before) {
    slowness_ = after;
  }
}

std::uint64_t Crew::batch_bytes() const {
  return std::clamp<std::uint64_t>(64 * mebibyte / computing_, 2 * mebibyte, 32 * mebibyte);
}

void Crew::for_each(std::size_t count, Beneath& files, const Step& step,
                    const std::function<void()>& pulse, Cores cores) {
  Shift(*this, count, step, cores).run(files, pulse);
}

}  // namespace counterchain
