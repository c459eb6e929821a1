#include "coordinator/cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/clock.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/signals.hpp"

namespace counterchain {
namespace {

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::optional<std::uint64_t> total, Style style)
    : total_(total),
      style_(style == Style::bar && !log::shows_status() ? Style::hidden : style),
      started_at_(wall_seconds()),
      shown_at_(started_at_) {
  note_progress(0, total);
}

ProgressBar::~ProgressBar() { log::status({}); }

void ProgressBar::count_files(std::uint64_t done, std::optional<std::uint64_t> total) {
  files_ = total ? fmt::format("{}/{} files  ", done, *total) : fmt::format("{} files found", done);
}

double ProgressBar::share() const {
  return static_cast<double>(std::min(done_, *total_)) / static_cast<double>(*total_);
}

std::string ProgressBar::figures() const {
  if (done_ == 0) {
    return files_;
  }
  const double elapsed = wall_seconds() - started_at_;
  std::string line = fmt::format("{}{}  {:.0f} MB/s", files_, format_size(done_),
                                 static_cast<double>(done_) / elapsed / 1e6);
  if (total_ > 0U) {
    const auto left = static_cast<std::uint64_t>(elapsed / share() - elapsed);
    line = fmt::format("{:3.0f}%  {}  {}:{:02} left", 100 * share(), line, left / 60, left % 60);
  }
  return line;
}

void ProgressBar::update(std::uint64_t done) {
  note_progress(done_ = done, total_);
  const double pause = style_ == Style::lines ? 5 : 0.1;
  if (style_ == Style::hidden || wall_seconds() < shown_at_ + pause || figures().empty()) {
    return;
  }
  shown_at_ = wall_seconds();
  if (style_ == Style::lines) {
    log::info(figures());
    return;
  }
  std::string line = figures();
  if (total_ > 0U && done_ != 0) {
    const std::size_t width = files_.empty() ? 24 : 10;
    const auto filled = static_cast<std::size_t>(share() * static_cast<double>(width));
    line = fmt::format("[{:<{}}] {}", std::string(filled, '#'), width, line);
  }
  // A line that wraps cannot be redrawn.
  log::status(line.substr(0, terminal_columns() - 1));
}

void ProgressBar::conclude() const {
  if (style_ == Style::lines && !figures().empty()) {
    log::info(figures());
  }
}

}  // namespace counterchain
