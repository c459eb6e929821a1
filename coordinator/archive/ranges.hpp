#pragma once

#include "coordinator/archive/index.hpp"

namespace counterchain {

// Some of a pack's bytes. It takes memory for each gap, however many cells there are.
class PackRanges {
 public:
  struct Run {
    std::uint32_t start;
    std::uint32_t end;
  };

  // It counts only after the next merge().
  void add(const Cell& cell) {
    added_.push_back({cell.pack_offset, static_cast<std::uint32_t>(cell.pack_end())});
  }
  void merge();

  // In order, and none touches the next.
  const std::vector<Run>& runs() const { return runs_; }
  std::uint64_t size() const;
  // The number of the run that holds all of the cell.
  std::optional<std::size_t> run_with(const Cell& cell) const;

 private:
  std::vector<Run> runs_;
  std::vector<Run> added_;
};

}  // namespace counterchain
