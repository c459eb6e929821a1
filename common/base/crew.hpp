#pragma once

#include <atomic>
#include <functional>

#include "common/base/beneath.hpp"

namespace counterchain {

// Keeps many calls on a file system in flight while those are slow, as on a file server. While they
// are quick it starts no thread for them. Any number of threads may use one crew.
class Crew {
 public:
  // Enough to hide a file server's latency, within the limit on open files.
  static unsigned usual_size();

  // At most `size` threads wait for the storage, unless there are more `computing` ones.
  // A cached call takes a tenth of a quick one's time, and a round trip on a LAN a few times as
  // long.
  explicit Crew(unsigned size = usual_size(), unsigned computing = 1,
                double quick_call_seconds = 40e-6)
      : size_(size), computing_(computing), quick_call_seconds_(quick_call_seconds) {}

  // Whether calls have been slow lately, and more could be in flight.
  bool waits() const { return size_ > 1 && 2 * slowness_ > most_slowness; }
  // That many calls took so long.
  void note(double seconds, std::uint64_t calls);
  // Moving so many bytes counts as one call.
  static constexpr std::uint64_t bytes_of_a_call = 16 * kibibyte;

  // How many bytes of small files one thread may gather, to read or write them together.
  std::uint64_t batch_bytes() const;
  static constexpr std::size_t batch_files = 4096;

  // It is given its own thread's way to the files, and returns about how many calls it has made.
  using Step = std::function<std::uint64_t(std::size_t number, Beneath& files)>;
  enum class Cores { own, all };
  // Takes each number below `count`. A thread takes neighbours, which are likely to share a
  // directory. Only this one calls `pulse`. With all cores, quick steps are shared out too.
  void for_each(std::size_t count, Beneath& files, const Step& step,
                const std::function<void()>& pulse, Cores cores = Cores::own);

 private:
  class Shift;
  static constexpr int most_slowness = 7;

  unsigned size_;
  unsigned computing_;
  double quick_call_seconds_;
  std::atomic<unsigned> at_work_ = 0;
  std::atomic<int> slowness_ = 0;
};

}  // namespace counterchain
