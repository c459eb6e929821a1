#include "coordinator/cli/job_reporter.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "common/program/program.hpp"
#include "common/program/signals.hpp"

namespace counterchain {
namespace {

// As much of a file is read to tell its kind.
constexpr std::size_t front_size = mebibyte;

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

// A long list of failures may run past the front.
bool is_stats(std::string_view front) {
  const Json json = Json::parse(front, nullptr, false);
  return (json.contains("retries") && json.contains("workers")) ||
         (front.size() == front_size && front.starts_with("{\n  \"bytes\": ") &&
          front.find("\n  \"failures\": [") != std::string_view::npos);
}

bool is_trace(std::string_view front) { return front.starts_with(Trace::opening); }

// Scripts reuse one name for it, so it may replace an earlier one of its kind. But a slip must not
// cost any other file.
std::unique_ptr<Output> open_side_file(const Options& options, std::string_view flag,
                                       bool (*is_of_its_kind)(std::string_view front),
                                       const std::vector<ProtectedFile>& kept) {
  const std::string path = options.text(flag);
  bool force = options.is_on("force");
  if (std::error_code ignored; !force && std::filesystem::is_regular_file(path, ignored)) {
    Bytes front(front_size);
    front.resize(File::open(path, O_RDONLY).read(front));
    force = front.empty() || is_of_its_kind(text_of(front));
  }
  return open_output(path, {.force = force}, kept, program_caller());
}

Json ids_of(const std::vector<Snapshot>& snapshots) {
  Json ids = Json::array();
  for (const Snapshot& snapshot : snapshots) {
    ids.push_back(snapshot.id);
  }
  return ids;
}

Json stats_json(const Report& report) {
  Json json{{"bytes", report.bytes},
            {"seconds", report.seconds},
            {"retries", report.retries},
            {"emulated", report.emulated}};
  if (report.is_archive) {
    json["files"] = report.files;
    json["files_unchanged"] = report.files_unchanged;
    json["files_failed"] = report.failures.size();
    json["failures"] = Json::array();
    for (const auto& [path, cause] : report.failures) {
      Json& failure = json["failures"].emplace_back();
      add_name(failure, "path", path);
      failure["cause"] = cause;
    }
    json["snapshot"] = report.snapshot.empty() ? Json() : Json(report.snapshot);
    json["bytes_read"] = report.bytes_read;
    json["bytes_stored"] = report.bytes_stored;
    if (!report.kept.empty()) {
      json["bytes_freed"] = report.bytes_freed;
      json["kept"] = ids_of(report.kept);
      json["dropped"] = ids_of(report.dropped);
    }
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
        "{}: {}{}, {}, {:.3f} ms computing{}", node.name,
        node.processes.empty() ? "" : fmt::format("process {}, ", fmt::join(node.processes, "+")),
        counted(node.tasks, "task"), format_size(node.bytes), 1000 * node.compute_seconds,
        node.speed == 1 ? "" : fmt::format(", emulated at speed {:g}", node.speed)));
  }
  if (!report.mac.empty()) {
    log::detail("MAC: " + to_hex(report.mac));
  }
  log::detail(fmt::format("{} in {:.3f} s, {} retries", format_size(report.bytes), report.seconds,
                          report.retries));
}

}  // namespace

std::unique_ptr<Trace> open_trace(const Options& options, const std::vector<ProtectedFile>& kept) {
  return options.has("trace")
             ? std::make_unique<Trace>(open_side_file(options, "trace", is_trace, kept))
             : nullptr;
}

Hooks JobReporter::hooks() {
  const auto start = [this](const std::string& title, std::optional<std::uint64_t> total) {
    title_ = title;
    bar_.emplace(total, bar_style());
  };
  return {.cleanups = program_cleanups(),
          .protected_files = text_files_named(options_),
          .traced = options_.has("trace"),
          .opened = std::bind_front(&JobReporter::open_side_files, this),
          .started = start,
          .finished = std::bind_front(&JobReporter::write_side_files, this)};
}

Control JobReporter::control() {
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

void JobReporter::conclude(const Report& report) {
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

void JobReporter::record_failure(const Error& error) {
  try {
    if (has_stats_ || !options_.has("stats")) {
      return;
    }
    if (!stats_output_) {
      open_side_files(NoOutput(), text_files_named(options_));
    }
    Json json = stats_json({.is_archive = true});
    json["error"] = error.what();
    stats_output_->write(0, bytes_of(json_text(json)));
    stats_output_->commit();
  } catch (const Error& second) {
    // It may be the very failure that is about to be told.
    log::detail(second.what());
  }
}

void JobReporter::open_side_files(const Output& output, const std::vector<ProtectedFile>& kept) {
  to_terminal_ = output.is_terminal();
  if (!to_terminal_) {
    refuse_one_name(options_, "stats", "output", "the output");
    refuse_one_name(options_, "trace", "output", "the output");
  }
  if (options_.has("stats")) {
    refuse_one_name(options_, "trace", "stats", "--stats");
    stats_output_ = open_side_file(options_, "stats", is_stats, kept);
  }
  trace_ = open_trace(options_, kept);
}

ProgressBar::Style JobReporter::bar_style() const {
  if (options_.is_on("progress")) {
    return ProgressBar::Style::lines;
  }
  return to_terminal_ ? ProgressBar::Style::hidden : ProgressBar::Style::bar;
}

// First, so that if they cannot be written, the run fails with the old output in place.
void JobReporter::write_side_files(const Report& report, const ScheduleStats& stats) {
  if (stats_output_) {
    has_stats_ = true;
    stats_output_->write(0, bytes_of(json_text(stats_json(report))));
  }
  if (trace_) {
    trace_->add(title_ + (report.emulated ? ", emulated" : ""), stats);
    trace_output_ = &trace_->close();
  }
}

Report run_job(const Options& options, const EngineSettings& settings,
               const std::function<Report(Engine&, const Control&)>& call, bool is_on_archive) {
  JobReporter reporter(options);
  const auto conclude = [&](const Report& report) {
    reporter.conclude(report);
    for (const Damage& damage : report.damage) {
      log::damage(describe(damage));
    }
    return report;
  };
  try {
    Engine engine(settings, reporter.hooks());
    return conclude(call(engine, reporter.control()));
  } catch (const IncompleteError& error) {
    conclude(error.report());
    throw;
  } catch (const Error& error) {
    if (is_on_archive) {
      reporter.record_failure(error);
    }
    throw;
  }
}

}  // namespace counterchain
