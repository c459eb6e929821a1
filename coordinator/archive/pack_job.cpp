#include "coordinator/archive/pack_job.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "common/task/execute.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"
#include "coordinator/archive/streamed.hpp"
#include "coordinator/schedule/share_hint.hpp"

namespace counterchain {
namespace {

bool workers_take_packs(const Workplace& workplace, const Pool& pool) {
  if (workplace.shared.empty()) {
    return false;
  }
  for (std::size_t node = 0; node < pool.nodes().size(); ++node) {
    if (pool.nodes()[node].up && !pool.takes_packs(node)) {
      workplace.caller.tell(Notice::warning,
                            fmt::format("streaming the data, since {} is too old for whole packs",
                                        pool.nodes()[node].name));
      return false;
    }
  }
  return true;
}

}  // namespace

void Workplace::require_shared(const std::filesystem::path& path) const {
  if (!shared.empty() && !lies_within(path, shared)) {
    throw Error(Failure::usage,
                {"with {}, {} must be under {}", Setting{"shared"}, path.string(), shared.string()},
                {"move it there, or leave out {} to stream it", Setting{"shared"}});
  }
}

std::optional<gid_t> Workplace::shared_group() const {
  return workers_are_own ? std::nullopt : std::optional(File::open(shared, O_PATH).status().st_gid);
}

void Workplace::let_workers_pass(const std::filesystem::path& directory) const {
  const File made = File::open(directory, O_RDONLY | O_DIRECTORY);
  if (const mode_t mode = made.status().st_mode & ALLPERMS;
      !shared.empty() && !workers_are_own && (mode & S_IXOTH) == 0) {
    open_to_group(made, shared_group(), mode | S_IXGRP);
  }
}

PackJob::PackJob(const Workplace& workplace, Nodes nodes)
    : workplace_(workplace),
      nodes_(std::move(nodes)),
      caller_(workplace.caller),
      on_workers_(workers_take_packs(workplace, nodes_.pool)),
      is_whole_(on_workers_ || nodes_.pool.traits().reaches_storage()),
      site_{on_workers_ ? real_path_of(workplace.shared) : "/", false,
            std::bind_front(&PackJob::advance, this)} {
  caller_.on_pulse = [this] {
    nodes_.settings.progress(bytes_done_);
    workplace_.caller.pulse();
  };
}

JobStats PackJob::run_packs(bool checks_itself) {
  ScheduleSettings settings = nodes_.settings.schedule;
  settings.recheck = settings.recheck && !(is_whole_ && checks_itself);
  Streamed streamed(*this, usual_bytes_in_flight(pool()));
  const double start = nodes_.pool.clock().now();
  JobStats stats{schedule(is_whole_ ? static_cast<TaskSource&>(*this) : streamed, nodes_.pool,
                          settings, caller_)};
  stats.timeline.start = start;
  stats.timeline.end = nodes_.pool.clock().now();
  stats.seconds = stats.timeline.end - start;
  return stats;
}

std::shared_ptr<Task> PackJob::new_task(Operation operation, const Scheme& scheme, Secret file_key,
                                        Pack pack) const {
  std::uint64_t size = 0;
  for (const Part& part : pack.parts) {
    size += part.length;
  }
  return std::make_shared<Task>(
      Task{.operation = operation,
           .scheme = scheme,
           .kernel = nodes_.settings.kernel,
           .key = std::move(file_key),
           .pieces = {{size}},
           .wants_digest = operation == Operation::open_pack && rechecks_whole_packs(),
           .pack = std::make_shared<Pack>(std::move(pack)),
           .site = &site_});
}

std::string PackJob::path_for_nodes(const std::filesystem::path& real) const {
  return normal_path(real.lexically_relative(site_.root).native());
}

Result PackJob::run_here(Task task) {
  const Site here{site_.root, false, [this](std::uint64_t /*bytes*/) { caller_.pulse(); }};
  task.site = &here;
  return execute_here(std::move(task));
}

Result PackJob::do_again_here(const Task& task, const Result& doubted, std::size_t node) {
  Result result = run_here(task);
  if (result.faults.empty() && !std::exchange(warned_, true)) {
    const std::string& cause = doubted.faults[0].cause;
    caller_.tell(Notice::warning,
                 fmt::format("doing here what {} could not: {}", pool().nodes()[node].name, cause));
    if (const std::string hint = share_hint(cause, workplace_.workers_are_own); !hint.empty()) {
      caller_.tell(Notice::info, "hint: " + hint);
    }
  }
  return result;
}

void PackJob::count_as_done(const Task& task) { bytes_done_ += on_workers_ ? task.size() : 0; }

void PackJob::advance(std::uint64_t bytes) {
  if (abandoned_) {
    throw Error(Failure::workers, "the job has ended");
  }
  bytes_done_ += on_workers_ ? 0 : bytes;
  // With workers, whatever runs in this process runs on the job's own thread.
  if (!pool().traits().reaches_storage()) {
    caller_.pulse();
  }
}

}  // namespace counterchain
