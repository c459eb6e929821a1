#pragma once

#include <future>

#include "coordinator/archive/packs.hpp"
#include "coordinator/archive/store.hpp"

namespace counterchain {

// Puts finished packs in place and records what they hold, so that a later run can go on from
// them. Each record is a file of its own, since some mounts cannot append.
class Journal {
 public:
  Journal(const Store& store, const Caller& caller) : store_(store), caller_(caller) {}

  // Adds the packs of earlier runs to the index, and returns their files in order. A file comes
  // once for each of its packs.
  std::deque<IndexEntry> read_into(Index& index) const;

  // The files' extents are in pack 0. The waiting for the disk is done on other threads.
  void record(std::unique_ptr<NewPack> pack, std::deque<IndexEntry> files);
  // Until all are in place.
  void finish() { wait_until_fewer_than(1); }

 private:
  void wait_until_fewer_than(std::size_t count);

  struct Recording {
    std::unique_ptr<NewPack> pack;
    std::future<void> done;
  };

  const Store& store_;
  const Caller& caller_;
  std::deque<Recording> recordings_;
};

}  // namespace counterchain
