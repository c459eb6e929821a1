#include "common/program/log.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "common/base/letters.hpp"

namespace counterchain::log {
namespace {

// In the order of Notice.
constexpr spdlog::level::level_enum levels[] = {spdlog::level::debug, spdlog::level::info,
                                                spdlog::level::warn, spdlog::level::err};
std::atomic<bool> status_shown = false;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("counterchain", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view label, std::string_view text) {
  if (logger().should_log(level)) {
    status({});
    logger().log(level, std::string(label) + visible_text(text));
  }
}

}  // namespace

void start(bool daemon) {
  // The journal stamps lines itself.
  if (daemon && std::getenv("JOURNAL_STREAM") == nullptr) {
    logger().set_pattern("%Y-%m-%d %H:%M:%S %v");
  }
}

void set_level(Notice least_shown) { logger().set_level(levels[static_cast<int>(least_shown)]); }

void error(std::string_view cause, std::string_view hint) {
  write(spdlog::level::err, "error: ", cause);
  if (!hint.empty()) {
    write(spdlog::level::err, "hint: ", hint);
  }
}

void damage(std::string_view text) { write(spdlog::level::err, "damage: ", text); }
void warning(std::string_view text) { notice(Notice::warning, text); }
void info(std::string_view text) { notice(Notice::info, text); }
void detail(std::string_view text) { notice(Notice::detail, text); }
void outcome(std::string_view text) {
  notice(shows_status() ? Notice::info : Notice::detail, text);
}

void notice(Notice notice, std::string_view text) {
  write(levels[static_cast<int>(notice)], notice >= Notice::warning ? "warning: " : "", text);
}

bool shows_status() {
  return logger().should_log(spdlog::level::info) && isatty(STDERR_FILENO) != 0;
}

void status(std::string_view text) {
  const bool shows = !text.empty() && shows_status();
  if (status_shown.exchange(shows) || shows) {
    std::fputs(("\r" + visible_text(text) + "\x1b[K").c_str(), stderr);
  }
}

}  // namespace counterchain::log
