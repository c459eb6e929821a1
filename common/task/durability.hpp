#pragma once

#include <map>
#include <mutex>

#include "common/base/file_system.hpp"
#include "common/task/result.hpp"

namespace counterchain {

// Sees that what one task writes is stored: with a sync for each file or, where that is as good,
// with one for the file system. On the coordinator's host, the job makes that one. For any thread.
class Durability {
 public:
  Durability(const NodeRoot& root, bool syncs_each_file)
      : is_worker_(root.is_worker), syncs_each_file_(syncs_each_file) {}

  // Before it is written, since a file system's sync reports only later errors. Returns whether the
  // file needs a sync of its own.
  bool admit(const File& file, dev_t device) {
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = devices_.try_emplace(device);
    if (is_new && !syncs_each_file_ && syncs_as_a_whole(file)) {
      known->second = File::duplicate(file.descriptor(), file.name());
    }
    return known->second.descriptor() < 0;
  }

  // Once all are written. The faults cover that much of a pack.
  void finish(std::vector<Fault>& faults, std::uint64_t length = 0) const {
    for (const auto& [device, first] : devices_) {
      if (is_worker_ && first.descriptor() >= 0 && !sync_file_system(first)) {
        faults.push_back({Fault::Kind::unsynced, 0, length,
                          "a write has failed on the file system of " + first.name()});
      }
    }
  }

 private:
  bool is_worker_;
  bool syncs_each_file_;
  std::mutex mutex_;
  // With the first file, if they are synced as a whole.
  std::map<dev_t, File> devices_;
};

}  // namespace counterchain
