#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "common/base/caller.hpp"
#include "coordinator/archive/tree.hpp"

namespace counterchain {

// Finds the names that are one file. Inode numbers do not show that, since they repeat where a
// mount holds several file systems, as FUSE and exports of btrfs do.
class HardLinks {
 public:
  HardLinks(Tree& tree, const Caller& caller) : tree_(tree), caller_(caller) {}

  struct Candidate {
    std::size_t entry;
    // Otherwise only their status is the same, and have_same_content() must settle it.
    bool is_certain;
  };
  // The first entry that may be this same file. If there is none, this is it from now on.
  std::optional<Candidate> first_like(std::size_t entry, const std::string& path,
                                      const struct stat& status);
  bool have_same_content(const std::string& one, const std::string& other, mode_t type);

 private:
  Tree& tree_;
  const Caller& caller_;
  // By the hash of the handle or, without one, by the ctime.
  std::map<std::tuple<dev_t, ino_t, std::uint64_t>, std::size_t> firsts_;
};

}  // namespace counterchain
