#pragma once

#include "coordinator/archive/paths.hpp"

namespace counterchain {

// Keeps a second writer from a directory, on any host. No clocks are compared.
//
// The file names the holder, and its bytes never change. Beside it the holder keeps an empty file,
// its sign, which a thread renames each second. A contender removes the sign once it has kept one
// name for a whole term. The storage lets only one of those two steps succeed, whatever is cached.
//
// A sign has a temporary_file_name(), and goes with the lease. If it is swept away while nobody
// contends, the holder makes it again.
class Lease {
 public:
  // Waits until it can tell whether another holder is alive, and throws if so. `subject` is the
  // directory's name in messages.
  Lease(const fs::path& file, const std::string& subject, const Caller& caller);
  ~Lease();

  // Renews it, so that nobody can take it for another term, or throws. It makes two calls on the
  // file system. From any thread.
  void require_held();

  // Another held it, who may only be asleep.
  bool was_taken_over() const { return was_taken_over_; }

 private:
  class Hold;

  std::unique_ptr<Hold> hold_;
  Cleanup release_;
  bool was_taken_over_ = false;
};

}  // namespace counterchain
