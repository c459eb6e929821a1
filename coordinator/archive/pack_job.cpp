#include "coordinator/archive/pack_job.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "common/task/execute.hpp"
#include "coordinator/archive/index.hpp"
#include "coordinator/archive/paths.hpp"
#include "coordinator/archive/streamed.hpp"
#include "coordinator/job/replacement.hpp"

namespace counterchain {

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
    : Job(nodes.pool, std::move(nodes.settings)),
      workplace_(workplace),
      site_{on_workers() ? real_path_of(workplace.shared) : "/", false,
            std::bind_front(&PackJob::advance, this)} {}

JobStats PackJob::run_packs(bool checks_itself) {
  ScheduleSettings how = settings().schedule;
  how.recheck = how.recheck && !(is_whole() && checks_itself);
  Streamed streamed(*this, usual_bytes_in_flight(pool()));
  return stats_from(
      schedule(is_whole() ? static_cast<TaskSource&>(*this) : streamed, pool(), how, caller()));
}

std::shared_ptr<const Task> PackJob::new_task(const Scheme& scheme, Secret file_key,
                                              Pack pack) const {
  pack.root = &site_;
  const bool with_receipt = pack.operation == Operation::open && rechecks_whole_packs();
  return ready({.scheme = scheme, .key = std::move(file_key), .work = std::move(pack)},
               with_receipt);
}

std::string PackJob::path_for_nodes(const std::filesystem::path& real) const {
  return normal_path(real.lexically_relative(site_.path).native());
}

Result PackJob::run_here(Task task) {
  const Site here{site_.path, false, [this](std::uint64_t /*bytes*/) { caller().pulse(); }};
  std::get<Pack>(task.work).root = &here;
  return execute_here(std::move(task));
}

Result PackJob::do_again_here(const Task& task, const Result& doubted, std::size_t node) {
  Result result = run_here(task);
  if (result.faults.empty() && !std::exchange(warned_, true)) {
    const Fault& fault = doubted.faults[0];
    caller().tell(Notice::warning, fmt::format("doing here what {} could not: {}",
                                               pool().nodes()[node].name, fault.cause));
    if (const Phrase hint = hint_for(fault.code); !hint.spelled().empty()) {
      caller().tell(Notice::info, {"hint: {}", hint});
    }
  }
  return result;
}

void PackJob::advance(std::uint64_t bytes) {
  if (abandoned_) {
    throw Error(Failure::workers, "the job has ended");
  }
  count_done(on_workers() ? 0 : bytes);
  // With workers, whatever runs in this process runs on the job's own thread.
  if (!pool().traits().is_in_process) {
    caller().pulse();
  }
}

}  // namespace counterchain
