#include "worker/job_log.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/beneath.hpp"
#include "common/base/letters.hpp"
#include "common/base/units.hpp"
#include "common/program/log.hpp"

namespace counterchain {
namespace {

// A script may read the line with the port from a pipe, and never another.
bool log_is_full() {
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  return poll(&errors, 1, 0) == 0;
}

}  // namespace

JobLog::~JobLog() {
  while (!jobs_.empty()) {
    end(jobs_.begin()->first);
  }
}

void JobLog::Job::name_file(std::string_view path) {
  // A job of ours has two. With these limits, a line fits in one write to a pipe.
  constexpr std::size_t most_files = 3;
  constexpr std::size_t longest_name = 255;
  const std::string name = path.empty() ? "." : escaped_text(path.substr(0, longest_name));
  if (files.size() <= most_files && std::ranges::count(files, name) == 0) {
    files.push_back(files.size() < most_files ? name : "and more");
  }
}

void JobLog::count(int connection, const TaskRequest& request,
                   const std::function<std::string()>& sender) {
  const auto& [ticket, task] = request;
  if (const auto last = jobs_.find(connection);
      last == jobs_.end() || last->second.id != ticket.job) {
    end(connection);
    jobs_.emplace(connection, Job{ticket.job, sender()});
  }
  Job& job = jobs_.at(connection);
  ++job.tasks;
  job.bytes += task.size();
  if (const auto* segment = std::get_if<Segment>(&task.work); segment && segment->shared) {
    job.name_file(segment->shared->input);
    job.name_file(segment->shared->output);
  } else if (const auto* pack = std::get_if<Pack>(&task.work)) {
    if (pack->operation != Operation::verify) {
      job.name_file(pack->tree);
    }
    job.name_file(split_last_name(pack->file).first);
  } else if (const auto* errands = std::get_if<Errands>(&task.work)) {
    job.name_file(errands->tree);
  }
}

void JobLog::end(int connection) {
  if (const auto ended = jobs_.extract(connection); ended && !log_is_full()) {
    const Job& job = ended.mapped();
    log::info(fmt::format("job of {}: {} bytes in {}{}{}", job.sender, job.bytes,
                          counted(job.tasks, "task"),
                          job.files.empty() ? "" : "; shared files: ", fmt::join(job.files, ", ")));
  }
}

}  // namespace counterchain
