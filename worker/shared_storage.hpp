#pragma once

#include <string>

#include "common/base/file.hpp"
#include "common/task/task.hpp"

namespace counterchain {

// One task's view of the job's files under the worker's shared directory.
//
// It takes no file locks, which a stopped worker would hold, and creates nothing. A worker that is
// late therefore writes the same bytes as the one that replaced it, or fails, and the coordinator
// gives no name to a file that such a worker may have open.
class SharedStorage final : public Storage {
 public:
  SharedStorage(std::string share, SharedFiles files)
      : share_(std::move(share)), files_(std::move(files)) {}

  void read(std::uint64_t offset, MutableBytes out) override;
  void write(std::uint64_t offset, ByteView bytes) override;

 private:
  File open_confined(const std::string& path, int flags) const;
  void open_input();
  void check_input() const;
  Error other_file() const;

  std::string share_;
  SharedFiles files_;
  File input_;
};

}  // namespace counterchain
