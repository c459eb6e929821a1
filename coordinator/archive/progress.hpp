#pragma once

#include <map>
#include <set>

#include "common/base/hash.hpp"
#include "coordinator/archive/paths.hpp"

namespace counterchain {

// How far an extraction has got with storing its files.
struct RestoreProgress {
  // Of the cells in the order in which they are unpacked: the ends of ranges by their starts.
  std::map<std::uint64_t, std::uint64_t> done{};
  // Entries whose cells do not count, whatever those say.
  std::set<std::uint32_t> doubted{};
  // All are whole, and some may have their names.
  bool is_naming = false;
  // As FileFailures gives their examples.
  std::map<std::string, std::string> shortfalls{};

  void add(std::uint64_t start, std::uint64_t end);
};

fs::path progress_in(const fs::path& staging);
// None unless it is whole, and was written with that seal.
RestoreProgress read_progress(const fs::path& staging, const Digest& seal);
void write_progress(const RestoreProgress& progress, const fs::path& staging, const Digest& seal);

// Directories of file systems that are synced as a whole. Each reports the errors since it was
// opened.
using Volumes = std::vector<File>;
bool sync_all(const Volumes& volumes);

// Records progress now and then, each time once it is stored. The waiting is done on another
// thread.
class Checkpoints {
 public:
  // `record` is called on that thread, and may throw.
  Checkpoints(std::function<void(const RestoreProgress&)> record, RestoreProgress start,
              Volumes volumes);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  // Nothing is recorded afterwards. It does not wait for a sync.
  ~Checkpoints();

  void note_done(std::uint64_t start, std::uint64_t end,
                 std::map<std::string, std::string> shortfalls);
  void doubt(std::uint32_t entry);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace counterchain
