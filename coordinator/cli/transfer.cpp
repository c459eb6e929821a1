#include "coordinator/cli/transfer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/report/json.hpp"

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

void warn_of_hidden_losses(const Options& options) {
  const std::string command = options.text(from_command_option.name);
  const std::size_t bar = command.find('|');
  if (bar != std::string::npos && command[bar + 1] != '|' &&
      command.find("pipefail") == std::string::npos) {
    log::warning(
        "a pipeline's status is its last command's; to have every one count, use `bash -o pipefail "
        "-c '...'`");
  }
  if (struct stat input{}; !options.on_command_line(from_command_option.name) &&
                           fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode)) {
    log::warning("the input is the config file's from-command, and not stdin");
  }
}

// A pipe ends in the same way whether its writer had nothing to say or failed.
bool is_empty_pipe(Input& input) {
  return !S_ISREG(input.file()->status().st_mode) && !input.has_byte_at(0);
}

std::unique_ptr<Input> input_from(const Options& options) {
  if (!options.operands().empty()) {
    options.refuse({from_command_option.name}, "takes the place of IN, so give only one of them");
  } else if (options.has(from_command_option.name)) {
    warn_of_hidden_losses(options);
    return command_input(options.text(from_command_option.name));
  }
  return open_input(input_path(options));
}

bool is_emulated(const JobStats& stats) {
  return std::ranges::any_of(stats.nodes, [](const NodeStats& node) { return node.speed != 1; });
}

Json json_of(const JobStats& stats) {
  Json json{{"bytes", stats.bytes},
            {"seconds", stats.seconds},
            {"retries", stats.retries},
            {"emulated", is_emulated(stats)}};
  if (!stats.mac.empty()) {
    json["mac"] = to_hex(stats.mac);
  }
  for (const NodeStats& node : stats.nodes) {
    Json worker{{"name", node.name},
                {"tasks", node.tasks},
                {"bytes", node.bytes},
                {"compute_seconds", node.compute_seconds},
                {"speed", node.speed}};
    if (!stats.mac.empty()) {
      worker["processes"] = numbers_of(node.processes);
    }
    json["workers"].push_back(worker);
  }
  return json;
}

void log_details(const JobStats& stats) {
  for (const NodeStats& node : stats.nodes) {
    log::detail(
        fmt::format("{}: {}{} task{}, {}, {:.3f} ms computing{}", node.name,
                    node.processes.none()
                        ? ""
                        : fmt::format("process {}, ", fmt::join(numbers_of(node.processes), "+")),
                    node.tasks, node.tasks == 1 ? "" : "s", format_size(node.bytes),
                    1000 * node.compute_seconds,
                    node.speed == 1 ? "" : fmt::format(", emulated at speed {:g}", node.speed)));
  }
  if (!stats.mac.empty()) {
    log::detail("MAC: " + to_hex(stats.mac));
  }
  log::detail(fmt::format("{} in {:.3f} s, {} retries", format_size(stats.bytes), stats.seconds,
                          stats.retries));
}

}  // namespace

OptionGroup transfer_options() {
  return {"Output and work",
          {{"output", "OUT", "where to write (default: stdout)", 'o'},
           {"force", "", "replace OUT if it exists"},
           {"stats", "FILE", "write what each worker did, as JSON"},
           trace_option,
           kernel_option,
           task_size_option,
           {"node-speed", "FACTOR",
            "have --local workers emulate machines this many times as fast, at most 1"},
           {"recheck", "", "have every result confirmed by a second node"},
           {"shared", "DIR",
            "this host's mount of the workers' --share; they then read and write the files "
            "themselves"}}};
}

Transfer::Transfer(const Options& options, Direction direction)
    : options_(options), input_(input_from(options)) {
  std::vector<ProtectedFile> protected_files = text_files_named(options);
  protected_files.push_back({input_->file()->status(), "the input"});
  output_ = open_output(
      options.text("output", "-"),
      {.force = options.is_on("force"),
       .mode = direction == Direction::decrypt ? 0600U : 0666U,
       .for_workers = options.has("shared") && is_remote(options) && !options.is_on("raw")},
      protected_files);
  if (direction == Direction::encrypt && output_->is_terminal()) {
    throw Error(Failure::usage, "ciphertext is not written to a terminal",
                "use -o FILE, or redirect stdout");
  }
  if (!output_->is_terminal()) {
    refuse_one_name(options, "stats", "output", "the output");
    refuse_one_name(options, "trace", "output", "the output");
  }
  if (options.has("stats")) {
    refuse_one_name(options, "trace", "stats", "--stats");
  }
  stats_output_ = open_stats(options, protected_files);
  trace_ = open_trace(options, protected_files);
}

JobContext Transfer::start(const Scheme& scheme, std::optional<std::uint64_t> expected) {
  JobSettings settings = job_settings_from(options_, scheme);
  settings.schedule.traced = trace_ != nullptr;
  pool_ = job_pool_from(options_);
  title_ = fmt::format("{} on {} node{} ({})", scheme.description(), pool_->nodes().size(),
                       pool_->nodes().size() == 1 ? "" : "s", pool_->traits().placement);
  log::detail(title_);
  if (output_->is_device() && is_empty_pipe(*input_)) {
    throw Error(Failure::io, input_->name() + " is empty, so the device is left as it was",
                "to write an empty result there, name an empty file as the input");
  }
  bar_.emplace(expected, !output_->is_terminal());
  settings.progress = [this](std::uint64_t done) { bar_->update(done); };
  return {*input_, *output_, *pool_, settings};
}

void Transfer::finish(const JobStats& stats) {
  // Written first, so that if they cannot be, the run fails with the old output in place.
  if (stats_output_) {
    stats_output_->write(0, bytes_of(json_text(json_of(stats))));
  }
  Output* trace_output = nullptr;
  if (trace_) {
    trace_->add(title_ + (is_emulated(stats) ? ", emulated" : ""), stats);
    trace_output = &trace_->close();
  }
  if (is_empty_pipe(*input_)) {
    if (const std::optional<std::filesystem::path> kept = output_->set_old_file_aside()) {
      log::caution(fmt::format("{} was empty, so the old {} is kept as {}", input_->name(),
                               options_.text("output"), kept->string()));
    }
  }
  output_->commit();
  bar_.reset();
  for (Output* side_file : {stats_output_.get(), trace_output}) {
    if (side_file != nullptr) {
      side_file->commit();
    }
  }
  if (is_emulated(stats)) {
    log::info("the times are emulated: workers behaved as slower machines");
  }
  log_details(stats);
}

}  // namespace counterchain
