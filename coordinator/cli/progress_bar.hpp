#pragma once

#include <cstdint>
#include <optional>

namespace counterchain {

// On a terminal only, and only for work that lasts. It erases itself when destroyed.
class ProgressBar {
 public:
  explicit ProgressBar(std::optional<std::uint64_t> total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(std::uint64_t done);

 private:
  std::optional<std::uint64_t> total_;
  double started_at_;
  double drawn_at_;
};

}  // namespace counterchain
