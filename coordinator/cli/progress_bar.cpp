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

ProgressBar::ProgressBar(std::optional<std::uint64_t> total, bool may_draw)
    : total_(total),
      draws_(may_draw && log::shows_status()),
      started_at_(wall_seconds()),
      drawn_at_(started_at_) {
  note_progress(0, total);
}

ProgressBar::~ProgressBar() { log::status({}); }

void ProgressBar::update(std::uint64_t done) {
  constexpr double redraw_seconds = 0.1;
  const double now = wall_seconds();
  note_progress(done, total_);
  if (!draws_ || now - drawn_at_ < redraw_seconds || done == 0) {
    return;
  }
  drawn_at_ = now;
  const double speed = static_cast<double>(done) / (now - started_at_);
  std::string line = fmt::format("{}  {:.0f} MB/s", format_size(done), speed / 1e6);
  if (total_ > 0U) {
    constexpr std::size_t width = 24;
    const std::uint64_t left = *total_ - std::min(done, *total_);
    const double share = 1 - static_cast<double>(left) / static_cast<double>(*total_);
    const auto seconds = static_cast<std::uint64_t>(static_cast<double>(left) / speed);
    line = fmt::format("[{:<{}}] {:3.0f}%  {}  {}:{:02} left",
                       std::string(static_cast<std::size_t>(share * width), '#'), width,
                       100 * share, line, seconds / 60, seconds % 60);
  }
  // A line that wraps cannot be redrawn.
  log::status(line.substr(0, terminal_columns() - 1));
}

}  // namespace counterchain
