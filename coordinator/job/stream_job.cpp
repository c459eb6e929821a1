#include "coordinator/job/stream_job.hpp"

#include <algorithm>

namespace counterchain {
namespace {

namespace fs = std::filesystem;

std::string relative_to(const fs::path& root, const fs::path& path, std::string_view role) {
  std::error_code missing;
  const fs::path relative = fs::canonical(path, missing).lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..") {
    throw Error(
        Failure::usage,
        {"with {}, {} must be a regular file under {}", Setting{"shared"}, role, root.string()},
        {"move it there, or leave out {} to stream it", Setting{"shared"}});
  }
  return relative;
}

// Names the job's files for workers that mount `directory`.
SharedFiles share_files(const std::string& directory, Input& input, const Output& output) {
  std::error_code problem;
  const fs::path root = fs::canonical(directory, problem);
  if (problem) {
    throw Error(Failure::usage,
                {"cannot use {} {}: {}", Setting{"shared"}, directory, problem.message()});
  }
  const File* file = input.file();
  SharedFiles files{
      .input = relative_to(root, input.is_whole_file() ? file->path_in_proc() : "", "the input"),
      .output = relative_to(root, output.temporary_path(), "the output")};
  if (!output.seekable()) {
    throw Error(
        Failure::usage,
        {"with {}, the output's file system must take writes in any order", Setting{"shared"}},
        {"leave out {} to stream it", Setting{"shared"}});
  }
  const FileStamp stamp = file->stamp();
  files.input_size = stamp.size;
  files.input_modified_nanoseconds = stamp.modified_nanoseconds;
  Bytes sample(SharedFiles::sample_size);
  sample.resize(file->read(sample, 0));
  files.input_sample = copy_of(sha256({sample}));
  return files;
}

}  // namespace

StreamJob::StreamJob(const JobContext& context)
    : Job(context.pool, context.settings),
      input_(context.input),
      output_(context.output),
      writer_(output_, caller()),
      max_held_bytes_(std::min<std::uint64_t>((4 + 2 * pool().nodes().size()) * mebibyte,
                                              usual_bytes_in_flight(pool()))) {
  // Watching would slow a short job, but a pipe can hold one up from its first byte.
  if (!output_.seekable() && input_.size() > mebibyte) {
    input_.watch();
  }
  if (!settings().shared_directory.empty()) {
    shared_ = share_files(settings().shared_directory, input_, output_);
  }
}

JobStats StreamJob::run_tasks() {
  ScheduleStats stats;
  try {
    stats = schedule(*this, pool(), settings().schedule, caller());
  } catch (const Error&) {
    // A changed input would be the cause of whatever else went wrong.
    input_.check_unchanged();
    // A pipe gets all that came before the failure.
    writer_.finish();
    throw;
  }
  writer_.finish();
  input_.check_unchanged();
  if (!stats.may_still_write.empty()) {
    caller().tell(Notice::info,
                  "copying the output, since a worker that has it open has not answered");
    output_.move_to_new_file();
  }
  return stats_from(std::move(stats));
}

std::optional<Assignment> StreamJob::next() {
  starved_ = false;
  writer_.check();
  if (constexpr double long_job_seconds = 0.25; seconds_so_far() > long_job_seconds) {
    input_.watch();
  }
  return next_task();
}

void StreamJob::take(const Assignment& assignment, const Result& result, std::size_t /*node*/) {
  const auto* segment = std::get_if<Segment>(&assignment.task->work);
  if (segment && segment->shared && !result.forged && result.faults.empty()) {
    // The pages that hold parts of two tasks.
    const PageCut cut(*segment, result.size);
    const std::uint64_t start = segment->piece.write_offset;
    output_.write(start, result.data.bytes().first(cut.returned_head));
    output_.write(start + result.size - cut.returned_tail,
                  result.data.bytes().last(cut.returned_tail));
    on_result(assignment, {.size = result.size});
  } else {
    on_result(assignment, result);
  }
  count_done(assignment.demands.bytes);
}

bool StreamJob::has_arrived(std::uint64_t size) {
  starved_ = !input_.await(size);
  return !starved_;
}

Payload StreamJob::direct_payload() {
  // For an input in memory, it is the writing that pays.
  const bool pays = output_.seekable() || input_.file() != nullptr;
  return pays && input_.is_for_any_thread() && (shared_ || pool().traits().reaches_storage)
             ? Payload{.storage = this, .returns_output = !output_.seekable()}
             : Payload();
}

StreamJob::Load StreamJob::load(Payload payload, std::uint64_t offset, std::uint64_t size,
                                std::size_t spare_room) {
  if (const std::optional<std::uint64_t> total = input_.size()) {
    size = std::min(size, *total - offset);
  }
  if (payload.storage == nullptr) {
    payload.data = input_.take(offset, size, spare_room);
    size = payload.data.size() - spare_room;
  } else if (!shared_) {
    input_.expect(offset, size);
  }
  return {size, !input_.has_byte_at(offset + size), std::move(payload)};
}

Assignment StreamJob::assign(std::uint64_t id, Task task) const {
  auto* segment = std::get_if<Segment>(&task.work);
  const bool stores =
      (segment ? segment->payload : std::get<Spans>(task.work).payload).stores_output();
  if (segment && stores) {
    segment->shared = shared_;
  }
  return {id, ready(std::move(task), stores && (shared_ || settings().schedule.recheck))};
}

void StreamJob::put(std::uint64_t offset, const Buffer& data) {
  if (data.size() == 0) {
    return;
  }
  caller().pulse();
  if (output_.seekable()) {
    writer_.write(offset, data);
    return;
  }
  held_.emplace(offset, data);
  held_bytes_ += data.size();
  if (!withholds_) {
    release();
  }
}

void StreamJob::release() {
  withholds_ = false;
  while (const auto due = held_.extract(written_)) {
    writer_.write(written_, due.mapped());
    written_ += due.mapped().size();
    held_bytes_ -= due.mapped().size();
  }
}

}  // namespace counterchain
