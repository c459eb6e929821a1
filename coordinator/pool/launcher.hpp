#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "common/base/caller.hpp"
#include "common/base/file.hpp"
#include "coordinator/pool/cluster_file.hpp"
#include "coordinator/pool/launch.hpp"
#include "coordinator/pool/launch_output.hpp"

namespace counterchain {

// Runs the commands that start workers elsewhere. A thread reads what they print, and keeps writing
// the coordinator's key to them, which also tells each worker that its link is whole.
class Launcher {
 public:
  Launcher(const std::vector<Launch>& launches, const PublicKey& key, Cleanups* cleanups);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // Each has the launch's name, and the rest is to come.
  const std::vector<WorkerAddress>& workers() const { return workers_; }
  bool any_is_running() const;
  bool a_worker_has_ended() const;

 private:
  struct Child {
    explicit Child(const std::string& host) : printed(host) {}

    pid_t id = 0;
    Cleanup killing;
    // This comes first, and reaches whatever a wrapper around ssh has started.
    Cleanup asking_to_end;
    File input;
    File output;
    LaunchOutput printed;
    std::promise<Announcement> promise;
    std::atomic<bool> announced = false;
    std::atomic<bool> ended = false;
  };

  static void start(const Launch& launch, Child& child, Cleanups* cleanups);
  static void read_from(Child& child);
  void attend(const std::string& key_line);

  std::deque<Child> children_;
  std::vector<WorkerAddress> workers_;
  Pipe stop_;
  std::jthread thread_;
};

}  // namespace counterchain
