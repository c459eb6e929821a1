#include "coordinator/engine/job_scope.hpp"

#include <fmt/core.h>

#include "common/base/host.hpp"
#include "common/base/units.hpp"
#include "common/crypto/cipher/failed_kernels.hpp"
#include "coordinator/engine/placement.hpp"

namespace counterchain {
namespace {

void add_stats(const JobStats& stats, Report& report) {
  report.bytes = stats.bytes;
  report.seconds = stats.seconds;
  report.retries = stats.retries;
  report.mac = stats.mac;
  for (const NodeStats& node : stats.nodes) {
    report.emulated = report.emulated || node.speed != 1;
    report.workers.push_back({node.name, node.tasks, node.bytes, node.compute_seconds, node.speed,
                              numbers_of(node.processes)});
  }
}

bool has_lost_a_node_for_good(Pool& pool) {
  if (pool.traits().nodes_return) {
    return pool.traits().has_lost_a_node_for_good;
  }
  // It hears of a loss only while it waits.
  while (pool.wait(0)) {
  }
  return !std::ranges::all_of(pool.nodes(), &Node::up);
}

}  // namespace

void pulse_for(const Control& control, std::uint64_t done, std::optional<std::uint64_t> total) {
  if (control.progress) {
    control.progress(done, total);
  }
  if (control.stop.stop_requested()) {
    throw Cancelled();
  }
}

JobScope::JobScope(Engine::State& engine, const Control& control)
    : engine_(engine),
      control_(control),
      // A pool keeps its copy for later runs.
      caller_{.on_notice = engine.settings.notify,
              .on_pulse = [&engine] { engine.running.load()->pulse(); },
              .cleanups = engine.hooks.cleanups,
              .speller = engine.hooks.speller},
      keys_(caller_),
      output_(std::make_unique<NoOutput>()) {
  if (control.stop.stop_requested()) {
    throw Cancelled();
  }
  if (JobScope* none = nullptr; !engine.running.compare_exchange_strong(none, this)) {
    throw Error(Failure::usage, "this engine is running another job",
                "give each thread an engine of its own");
  }
}

JobScope::~JobScope() { engine_.running = nullptr; }

void JobScope::pulse() {
  // With the scheduler's longest wait, under 0.1 s.
  constexpr double progress_seconds = 0.04;
  if (wall_seconds() >= progress_due_ || control_.stop.stop_requested()) {
    if (control_.file_progress && (files_done_ != 0 || files_in_all_)) {
      control_.file_progress(files_done_, files_in_all_);
    }
    pulse_for(control_, std::min(done_.load(), total_.value_or(UINT64_MAX)), total_);
    progress_due_ = wall_seconds() + progress_seconds;
  }
}

Input& JobScope::open(const Source& source) {
  input_ = Hooks::open(source, caller_);
  total_ = input_->size();
  return *input_;
}

std::vector<ProtectedFile> JobScope::text_files() const {
  std::vector<ProtectedFile> files = engine_.hooks.protected_files;
  std::ranges::copy(keys_.files(), std::back_inserter(files));
  const Placement& placement = engine_.settings.placement;
  protect_text_file(placement.cluster.value_or(""), "the cluster file", files);
  protect_text_file(placement.node_key.value_or(""), "the node key", files);
  for (const std::filesystem::path& plugin : engine_.settings.plugins) {
    protect_text_file(plugin, "the plug-in", files);
  }
  return files;
}

Output& JobScope::open(const Sink& sink, const OutputKind& kind) {
  shares_files_ = kind.may_be_shared && !engine_.settings.placement.shared.empty();
  replaces_input_ = kind.replaces_input;
  SinkNeeds needs{{.mode = kind.is_plaintext ? 0600U : 0666U,
                   .for_workers = shares_files_,
                   .workers_are_own = starts_workers(engine_.settings.placement)},
                  text_files(),
                  caller_};
  if (const File* file = input_->file()) {
    const struct stat status = file->status();
    if (kind.follows_input && S_ISREG(status.st_mode)) {
      needs.file.mode = status.st_mode & ACCESSPERMS;
    }
    needs.file.is_new_version = kind.replaces_input;
    needs.protected_files.push_back(protect(*file, "the input", kind.replaces_input));
  }
  output_ = Hooks::open(sink, needs);
  if (!kind.is_plaintext && output_->is_terminal()) {
    throw Error(Failure::usage, "ciphertext is not written to a terminal",
                {"use {}, or redirect the output", Setting{"o", "FILE"}});
  }
  if (engine_.hooks.opened) {
    for (ProtectedFile& file : needs.protected_files) {
      file.may_be_replaced = false;
    }
    engine_.hooks.opened(*output_, needs.protected_files);
  }
  return *output_;
}

// A pipe ends in the same way whether its writer had nothing to say or failed.
bool JobScope::input_is_an_empty_pipe() const {
  const File* file = input_->file();
  return (file ? !S_ISREG(file->status().st_mode) : !input_->size()) && !input_->has_byte_at(0);
}

ArchiveContext JobScope::archive_context() {
  if (engine_.hooks.opened) {
    engine_.hooks.opened(*output_, text_files());
  }
  const auto start = [this](const std::string& subject, std::uint64_t bytes, std::uint64_t files) {
    files_done_ = 0;
    files_in_all_ = files;
    return start_nodes(subject, bytes);
  };
  const Placement& where = engine_.settings.placement;
  return {caller_,
          where.shared,
          starts_workers(where),
          start,
          [this](std::uint64_t files) { files_done_ = files; },
          [this] { return Nodes{pool(), job_settings_from(engine_.settings, caller_)}; },
          std::make_shared<Crew>(where.threads.value_or(Crew::usual_size()),
                                 where.threads.value_or(default_threads()))};
}

void JobScope::check_kernel(const Scheme& scheme) const {
  // A remote worker may have a kernel that this CPU lacks, and answers for itself.
  select_kernel(scheme.cipher(), is_remote(engine_.settings.placement)
                                     ? std::string(auto_kernel)
                                     : kernel_named(engine_.settings.kernel));
}

Pool& JobScope::pool() {
  if (!pool_) {
    pool_ = std::move(engine_.pool);
    if (!pool_ || has_lost_a_node_for_good(*pool_)) {
      pool_.reset();
      pool_ = start_pool(engine_.settings, Stragglers::join_later, caller_);
    }
  }
  return *pool_;
}

Nodes JobScope::start_nodes(const std::string& subject, std::optional<std::uint64_t> total) {
  total_ = total;
  const EngineSettings& own = engine_.settings;
  const std::size_t nodes = pool().nodes().size();
  const std::string title =
      fmt::format("{} on {} ({})", subject, counted(nodes, "node"), pool_->traits().placement);
  caller_.tell(Notice::detail, title);
  if (engine_.hooks.started) {
    engine_.hooks.started(title, total);
  }
  JobSettings settings = job_settings_from(own, caller_);
  settings.schedule.traced = engine_.hooks.traced;
  settings.shared_directory = shares_files_ ? own.placement.shared : "";
  settings.bytes_done = &done_;
  return {*pool_, settings};
}

JobContext JobScope::start(const Scheme& scheme, Input& input, std::optional<std::uint64_t> total) {
  check_kernel(scheme);
  const auto [pool, settings] = start_nodes(scheme.description(), total);
  if (output_->is_device() && input_is_an_empty_pipe()) {
    throw Error(Failure::io, input_->name() + " is empty, so the device is left as it was",
                "to write an empty result there, name an empty file as the input");
  }
  return {input, *output_, pool, settings};
}

Report JobScope::finish(ArchiveOutcome outcome) {
  Report report{.segments = outcome.segments,
                .damage = std::move(outcome.damage),
                .is_archive = true,
                .files = outcome.files,
                .files_unchanged = outcome.files_unchanged,
                .packs = outcome.packs,
                .snapshot = std::move(outcome.snapshot),
                .files_kept = outcome.files_kept,
                .files_removed = outcome.files_removed,
                .bytes_read = outcome.bytes_read,
                .bytes_stored = outcome.bytes_stored,
                .bytes_freed = outcome.bytes_freed,
                .differences = std::move(outcome.differences),
                .kept = std::move(outcome.kept),
                .dropped = std::move(outcome.dropped)};
  for (const auto& [path, cause] : outcome.failures) {
    report.failures.push_back({path, cause});
  }
  return finish(outcome.stats, std::move(report));
}

Report JobScope::finish(const JobStats& stats, Report report) {
  add_stats(stats, report);
  warn_of_failed_kernels(caller_.on_notice);
  if (pool_) {
    engine_.pool = std::move(pool_);
  }
  if (engine_.hooks.finished) {
    engine_.hooks.finished(report, stats);
  }
  done_ = total_.value_or(done_);
  files_done_ = files_in_all_.value_or(files_done_);
  progress_due_ = 0;
  pulse();
  if (replaces_input_) {
    // Not every file system can replace a file that is open.
    input_.reset();
    output_->commit();
  } else if (input_) {
    if (input_is_an_empty_pipe()) {
      output_->keep_old_file(input_->name() + " was empty");
    }
    output_->commit();
    input_->move_to_end();
  }
  return report;
}

}  // namespace counterchain
