#pragma once

#include <map>

#include "common/base/caller.hpp"
#include "coordinator/archive/index.hpp"

namespace counterchain {

// The files that a run could not deal with, while it went on with the rest.
class FileFailures {
 public:
  explicit FileFailures(const Caller& caller) : caller_(caller) {}

  // Tells the user, once for each file.
  void add(const std::string& path, const std::string& cause);
  bool has(const std::string& path) const { return causes_.contains(path); }
  const std::map<std::string, std::string>& causes() const { return causes_; }

 private:
  const Caller& caller_;
  std::map<std::string, std::string> causes_;
};

// The index that a run is making. Until it is settled, some of its entries are not whole.
struct Revision {
  struct Change {
    std::size_t entry;
    // What stays if this fails, less its path.
    std::unique_ptr<IndexEntry> earlier;
    // Of a hard link: the entry that it will be a copy of.
    std::size_t original = 0;
  };

  Index index;
  std::deque<Change> to_read{};
  std::deque<Change> links{};
  std::uint64_t bytes_to_read = 0;
  // Of the entries, all but directories.
  std::uint64_t files = 0;
  std::uint64_t files_unchanged = 0;
  // From the index that it started with.
  bool differs = false;

  void settle(FileFailures& failures);
};

}  // namespace counterchain
