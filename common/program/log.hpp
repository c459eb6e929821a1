#pragma once

#include <string_view>

#include "common/base/phrase.hpp"

namespace counterchain::log {

// Lines on stderr, through spdlog. Nothing secret may be passed here. Each text stays on one line,
// and its control characters are shown as \xHH, so it may hold any name.

// A daemon's lines carry the time.
void start(bool daemon);
void set_level(Notice least_shown);

void error(std::string_view cause, std::string_view hint = {});
// Data that was lost, which is reported even when quiet.
void damage(std::string_view text);
void warning(std::string_view text);
void info(std::string_view text);
void detail(std::string_view text);
// What a job has done: shown on a terminal, and elsewhere only if verbose, so that cron stays
// silent.
void outcome(std::string_view text);
// A caution is shown even when quiet.
void notice(Notice notice, std::string_view text);

// Shows a line that the next one replaces, such as a progress bar. Empty text clears it.
void status(std::string_view text);
// Whether status lines are shown: only on a terminal, and not when quiet.
bool shows_status();

}  // namespace counterchain::log
