#pragma once

#include <cstdint>
#include <optional>

namespace counterchain {

// On a terminal only, and only for work that lasts. It erases itself when destroyed. Drawn or not,
// it keeps the figures that SIGUSR1 prints.
class ProgressBar {
 public:
  ProgressBar(std::optional<std::uint64_t> total, bool may_draw);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(std::uint64_t done);

 private:
  std::optional<std::uint64_t> total_;
  bool draws_;
  double started_at_;
  double drawn_at_;
};

}  // namespace counterchain
