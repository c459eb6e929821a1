#include "coordinator/cli/transfer.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "common/base/units.hpp"
#include "common/program/log.hpp"
#include "coordinator/cli/command.hpp"
#include "coordinator/cli/placement_flags.hpp"
#include "coordinator/report/json.hpp"

namespace counterchain {
namespace {

// Scripts reuse one name for their stats, but a slip must not cost any other file.
bool holds_nothing_but_stats(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    return false;
  }
  Bytes content(mebibyte);
  content.resize(File::open(path, O_RDONLY).read(content));
  const Json json = Json::parse(content, nullptr, false);
  return content.empty() || (json.contains("retries") && json.contains("workers"));
}

std::filesystem::path resolved(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(path == "-" ? "/dev/stdout" : path), ignored);
}

Json json_of(const JobStats& stats) {
  Json json{{"bytes", stats.bytes}, {"seconds", stats.seconds}, {"retries", stats.retries}};
  if (!stats.mac.empty()) {
    json["mac"] = to_hex(stats.mac);
  }
  for (const NodeStats& node : stats.nodes) {
    Json worker{{"name", node.name},
                {"tasks", node.tasks},
                {"bytes", node.bytes},
                {"compute_seconds", node.compute_seconds}};
    if (!stats.mac.empty()) {
      worker["processes"] = node.processes;
    }
    json["workers"].push_back(worker);
  }
  return json;
}

void log_details(const JobStats& stats) {
  for (const NodeStats& node : stats.nodes) {
    log::detail(fmt::format(
        "{}: {}{} task{}, {}, {:.3f} ms computing", node.name,
        node.processes.empty() ? "" : fmt::format("process {}, ", fmt::join(node.processes, "+")),
        node.tasks, node.tasks == 1 ? "" : "s", format_size(node.bytes),
        1000 * node.compute_seconds));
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
           kernel_option,
           {"recheck", "", "have every result confirmed by a second node"},
           {"shared", "DIR",
            "this host's mount of the workers' --share; they then read and write the files "
            "themselves"}}};
}

Transfer::Transfer(const Options& options, Direction direction)
    : options_(options), input_(open_input(input_path(options))) {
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
  if (options.has("stats")) {
    open_stats(protected_files);
  }
}

void Transfer::open_stats(const std::vector<ProtectedFile>& protected_files) {
  // The output may not exist yet, so names are all that can be compared.
  if (resolved(options_.text("stats")) == resolved(options_.text("output", "-")) &&
      !output_->is_terminal()) {
    throw Error(Failure::usage, "--stats names the same file as the output");
  }
  const std::string path = options_.text("stats");
  stats_output_ = open_output(
      path, {.force = options_.is_on("force") || holds_nothing_but_stats(path)}, protected_files);
}

JobContext Transfer::start(const Scheme& scheme, std::optional<std::uint64_t> expected) {
  JobSettings settings = job_settings_from(options_, scheme);
  pool_ = pool_from(options_);
  log::detail(fmt::format("{} on {} node{} ({})", scheme.description(), pool_->nodes().size(),
                          pool_->nodes().size() == 1 ? "" : "s", pool_->traits().placement));
  if (log::shows_status() && !output_->is_terminal()) {
    bar_.emplace(expected);
    settings.progress = [this](std::uint64_t done) { bar_->update(done); };
  }
  return {*input_, *output_, *pool_, settings};
}

void Transfer::finish(const JobStats& stats) {
  // Written first, so that if it cannot be, the run fails with the old output in place.
  if (stats_output_) {
    stats_output_->write(0, bytes_of(json_text(json_of(stats))));
  }
  output_->commit();
  bar_.reset();
  if (stats_output_) {
    stats_output_->commit();
  }
  log_details(stats);
}

}  // namespace counterchain
