#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace counterchain {

// Hands items from one thread to another.
template <typename Item>
class Queue {
 public:
  void push(Item item) {
    {
      const std::scoped_lock lock(mutex_);
      items_.push_back(std::move(item));
    }
    changed_.notify_one();
  }

  // Waits. Returns nothing once the queue is closed, whatever it still holds.
  std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
    return take();
  }

  std::optional<Item> pop_within(double seconds) {
    std::unique_lock lock(mutex_);
    if (seconds > 0) {
      changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                        [&] { return closed_ || !items_.empty(); });
    }
    return take();
  }

  // Returns how many items were dropped.
  std::size_t clear() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(items_, {}).size();
  }

  void close() {
    {
      const std::scoped_lock lock(mutex_);
      closed_ = true;
    }
    changed_.notify_all();
  }

 private:
  std::optional<Item> take() {
    if (closed_ || items_.empty()) {
      return std::nullopt;
    }
    std::optional<Item> item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  bool closed_ = false;
};

}  // namespace counterchain
