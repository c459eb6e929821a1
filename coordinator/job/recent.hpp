#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include "common/base/fork_gate.hpp"

namespace counterchain {

// The values that were used last, for any thread, and for a child of fork(). They are made and
// destroyed outside its lock, since either may wait for storage.
template <typename Key, typename Value>
class Recent {
 public:
  explicit Recent(std::size_t most) : most_(most) {}

  // Threads that miss a key together each make it.
  template <typename Make>
  Value get(const Key& key, const Make& make) {
    {
      const ForkGate gate;
      const std::scoped_lock lock(mutex_);
      if (bring_to_front(key)) {
        return kept_.front().second;
      }
    }
    List spare;
    spare.emplace_front(key, make());
    const ForkGate gate;
    const std::scoped_lock lock(mutex_);
    if (!bring_to_front(key)) {
      kept_.splice(kept_.begin(), spare);
    }
    if (kept_.size() > most_) {
      spare.splice(spare.end(), kept_, std::prev(kept_.end()));
    }
    return kept_.front().second;
  }

  template <typename Test>
  void forget_if(const Test& fits) {
    List spare;
    const ForkGate gate;
    const std::scoped_lock lock(mutex_);
    for (auto next = kept_.begin(); next != kept_.end();) {
      if (const auto each = next++; fits(each->first)) {
        spare.splice(spare.end(), kept_, each);
      }
    }
  }

 private:
  using List = std::list<std::pair<Key, Value>>;

  bool bring_to_front(const Key& key) {
    const auto found = std::ranges::find(kept_, key, &List::value_type::first);
    if (found == kept_.end()) {
      return false;
    }
    kept_.splice(kept_.begin(), kept_, found);
    return true;
  }

  std::size_t most_;
  std::mutex mutex_;
  // The latest used first.
  List kept_;
};

}  // namespace counterchain
