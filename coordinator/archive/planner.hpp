#pragma once

#include "coordinator/archive/intake.hpp"

namespace counterchain {

// What one task is to read.
struct PackPlan {
  std::vector<Part> parts;
  // For each part.
  std::vector<Stretch> stretches;
};

// Deals the cells that are to be read into tasks.
class Planner {
 public:
  // With a `pack_size`, a task gets more than will fit, and its node stops at that size.
  Planner(Intake& intake, const Revision& revision, unsigned threads,
          std::optional<std::uint64_t> pack_size, const Caller& caller);

  // Empty until more results have come.
  PackPlan next();
  // A task has stored so much of what it has read.
  void note_yield(std::uint64_t bytes_read, std::uint64_t bytes_stored);

 private:
  Intake& intake_;
  unsigned threads_;
  std::optional<std::uint64_t> pack_size_;
  const Caller& caller_;
  std::uint64_t weight_left_;
  // How many bytes to hand out for each that is to be stored.
  std::uint64_t surplus_ = 8;
};

inline constexpr std::uint64_t least_share = 2 * mebibyte;
// Of that much work, a task gets a share. They shrink toward the end, so that all threads finish
// together.
std::uint64_t share_of(std::uint64_t weight_left, unsigned threads,
                       std::uint64_t least = least_share);
// Opening a file takes about as long as sealing this much.
inline constexpr std::uint64_t weight_of_a_part = 8 * kibibyte;

// Keeps a task's message, and the memory for all that are out, small.
class TaskRoom {
 public:
  // With its path and its metadata.
  void add_part(std::size_t bytes) { used_ += sizeof(Part) + bytes; }
  void add_cell() { used_ += sizeof(Cell); }
  bool is_full(bool may_be_large = false) const {
    return used_ >= (may_be_large ? 8 : 1) * mebibyte;
  }

 private:
  std::size_t used_ = 0;
};

}  // namespace counterchain
