#include "coordinator/cli/spectator.hpp"

#include <fmt/format.h>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/signals.hpp"
#include "coordinator/cli/command.hpp"

namespace counterchain {
namespace {

std::filesystem::path resolved(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(path == "-" ? "/dev/stdout" : path), ignored);
}

// The files may not exist yet, so names are all that can be compared.
void refuse_one_name(const Options& options, std::string_view flag, std::string_view other,
                     std::string_view role) {
  if (options.has(flag) && resolved(options.text(flag)) == resolved(options.text(other, "-"))) {
    throw Error(Failure::usage, fmt::format("--{} names the same file as {}", flag, role));
  }
}

Json stats_json(const Report& report) {
  Json json{{"bytes", report.bytes},
            {"seconds", report.seconds},
            {"retries", report.retries},
            {"emulated", report.emulated}};
  if (report.is_archive) {
    json["files"] = report.files;
    json["files_unchanged"] = report.files_unchanged;
    json["packs"] = report.packs;
    json["workers"] = Json::array();
  }
  if (!report.mac.empty()) {
    json["mac"] = to_hex(report.mac);
  }
  for (const Report::Worker& node : report.workers) {
    Json worker{{"name", node.name},
                {"tasks", node.tasks},
                {"bytes", node.bytes},
                {"compute_seconds", node.compute_seconds},
                {"speed", node.speed}};
    if (!report.mac.empty()) {
      worker["processes"] = node.processes;
    }
    json["workers"].push_back(worker);
  }
  return json;
}

void log_details(const Report& report) {
  for (const Report::Worker& node : report.workers) {
    log::detail(fmt::format(
        "{}: {}{} task{}, {}, {:.3f} ms computing{}", node.name,
        node.processes.empty() ? "" : fmt::format("process {}, ", fmt::join(node.processes, "+")),
        node.tasks, node.tasks == 1 ? "" : "s", format_size(node.bytes),
        1000 * node.compute_seconds,
        node.speed == 1 ? "" : fmt::format(", emulated at speed {:g}", node.speed)));
  }
  if (!report.mac.empty()) {
    log::detail("MAC: " + to_hex(report.mac));
  }
  log::detail(fmt::format("{} in {:.3f} s, {} retries", format_size(report.bytes), report.seconds,
                          report.retries));
}

}  // namespace

FrontEnd Spectator::front_end() {
  return {.cleanups = program_cleanups(),
          .protected_files = text_files_named(options_),
          .traced = options_.has("trace"),
          .opened = std::bind_front(&Spectator::open_side_files, this),
          .started = std::bind_front(&Spectator::start, this),
          .finished = std::bind_front(&Spectator::write_side_files, this)};
}

Control Spectator::control() {
  const auto count_bytes = [this](std::uint64_t done, std::optional<std::uint64_t> /*total*/) {
    if (bar_) {
      bar_->update(done);
    }
  };
  const auto count_files = [this](std::uint64_t done, std::optional<std::uint64_t> total) {
    (bar_ ? *bar_ : bar_.emplace(std::nullopt, bar_style())).count_files(done, total);
  };
  return {.progress = count_bytes, .file_progress = count_files};
}

void Spectator::conclude(const Report& report) {
  if (bar_) {
    bar_->conclude();
  }
  bar_.reset();
  for (Output* side_file : {stats_output_.get(), trace_output_}) {
    if (side_file != nullptr) {
      side_file->commit();
    }
  }
  if (report.emulated) {
    log::info("the times are emulated: workers behaved as slower machines");
  }
  log_details(report);
}

void Spectator::open_side_files(const Output& output, const std::vector<ProtectedFile>& kept) {
  to_terminal_ = output.is_terminal();
  if (!to_terminal_) {
    refuse_one_name(options_, "stats", "output", "the output");
    refuse_one_name(options_, "trace", "output", "the output");
  }
  if (options_.has("stats")) {
    refuse_one_name(options_, "trace", "stats", "--stats");
  }
  stats_output_ = open_stats(options_, kept);
  trace_ = open_trace(options_, kept);
}

void Spectator::start(const std::string& title, std::optional<std::uint64_t> total) {
  title_ = title;
  bar_.emplace(total, bar_style());
}

ProgressBar::Style Spectator::bar_style() const {
  if (options_.is_on("progress")) {
    return ProgressBar::Style::lines;
  }
  return to_terminal_ ? ProgressBar::Style::hidden : ProgressBar::Style::bar;
}

// First, so that if they cannot be written, the run fails with the old output in place.
void Spectator::write_side_files(const Report& report, const ScheduleStats& stats) {
  if (stats_output_) {
    stats_output_->write(0, bytes_of(json_text(stats_json(report))));
  }
  if (trace_) {
    trace_->add(title_ + (report.emulated ? ", emulated" : ""), stats);
    trace_output_ = &trace_->close();
  }
}

}  // namespace counterchain
