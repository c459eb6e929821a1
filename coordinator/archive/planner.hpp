#pragma once

#include "common/format/pack/pack.hpp"
#include "coordinator/archive/scan.hpp"

namespace counterchain {

// What is to go into one pack.
struct PackPlan {
  std::vector<Part> parts;
  // For each part.
  std::vector<std::size_t> entries;
};

// Looks at each changed file just before it is read, and deals its data into packs.
class Planner {
 public:
  Planner(Tree& tree, Revision& revision, unsigned threads)
      : tree_(tree), revision_(revision), threads_(threads) {}

  // Empty when no data is left.
  PackPlan next();

 private:
  // Opening a file takes about as long as sealing this much.
  static constexpr std::uint64_t weight_of_a_part = 8 * kibibyte;

  bool has_data();
  void start_file(IndexEntry& entry);
  std::vector<Range> data_of(const File& file, const IndexEntry& entry) const;
  void wait(double seconds) const;

  Tree& tree_;
  Revision& revision_;
  unsigned threads_;
  std::uint64_t weight_left_ =
      revision_.bytes_to_read + weight_of_a_part * revision_.to_read.size();
  std::size_t next_change_ = 0;
  // The file in hand, and what is left of it.
  std::size_t entry_ = 0;
  std::deque<Range> ranges_;
  // Of the last file.
  std::optional<dev_t> device_;
  bool sizes_are_true_ = false;
};

}  // namespace counterchain
