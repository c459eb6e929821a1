#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace counterchain {

// Only for work that lasts. It erases itself when destroyed. Shown or not, it keeps the figures
// that SIGUSR1 prints.
class ProgressBar {
 public:
  enum class Style {
    hidden,
    // On a terminal only.
    bar,
    // For a log.
    lines,
  };

  ProgressBar(std::optional<std::uint64_t> total, Style style);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // The next update shows it.
  void count_files(std::uint64_t done, std::optional<std::uint64_t> total);
  void update(std::uint64_t done);
  // A log gets a last line.
  void conclude() const;

 private:
  std::string figures() const;
  double share() const;

  std::optional<std::uint64_t> total_;
  Style style_;
  std::uint64_t done_ = 0;
  std::string files_;
  double started_at_;
  double shown_at_;
};

}  // namespace counterchain
