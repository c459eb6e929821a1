#include "coordinator/job/job.hpp"

#include <algorithm>

#include "common/task/receipt.hpp"
#include "coordinator/job/shared_files.hpp"

namespace counterchain {
namespace {

// With none, all give SHA-256, and so their receipts can still be compared.
Secret receipt_key_for(const Pool& pool) {
  const bool all_take_one =
      pool.traits().reaches_storage() || std::ranges::all_of(pool.nodes(), [](const Node& node) {
        return !node.up || node.machine.keys_receipts;
      });
  return all_take_one ? Secret::random(receipt_key_size) : Secret();
}

}  // namespace

Job::Job(const JobContext& context)
    : context_(context),
      started_at_(context.pool.clock().now()),
      shared_output_(context.output, receipt_key_for(context.pool)),
      writer_(context.output, context.settings.caller),
      max_held_bytes_(std::min<std::uint64_t>((4 + 2 * context.pool.nodes().size()) * mebibyte,
                                              usual_bytes_in_flight(context.pool))) {
  // Watching would slow a short job, but a pipe can hold one up from its first byte.
  if (!context.output.seekable() && context.input.size() > mebibyte) {
    context.input.watch();
  }
  if (!context.settings.shared_directory.empty()) {
    shared_ = share_files(context.settings.shared_directory, context.input, context.output);
  }
}

JobStats Job::run_tasks() {
  JobStats stats;
  try {
    static_cast<ScheduleStats&>(stats) =
        schedule(*this, context_.pool, settings().schedule, settings().caller);
  } catch (const Error&) {
    // A changed input would be the cause of whatever else went wrong.
    input().check_unchanged();
    // A pipe gets all that came before the failure.
    writer_.finish();
    throw;
  }
  writer_.finish();
  input().check_unchanged();
  if (!stats.may_still_write.empty()) {
    settings().caller.tell(Notice::info,
                           "copying the output, since a worker that has it open has not answered");
    output().move_to_new_file();
  }
  if (stats.pages_were_shared) {
    settings().caller.tell(
        Notice::info,
        "reading the output back, since some workers are too old to keep to whole pages");
    shared_output_.read_back(settings().caller);
  }
  stats.timeline.start = started_at_;
  stats.timeline.end = now();
  stats.seconds = stats.timeline.end - started_at_;
  return stats;
}

std::optional<Assignment> Job::next() {
  starved_ = false;
  writer_.check();
  constexpr double long_job_seconds = 0.25;
  if (now() > started_at_ + long_job_seconds) {
    input().watch();
  }
  return next_task();
}

void Job::take(const Assignment& assignment, const Result& result, std::size_t node) {
  if (assignment.task->paging && !result.forged) {
    shared_output_.complete(*assignment.task, result);
    on_result(assignment, {.size = result.size}, node);
  } else {
    on_result(assignment, result, node);
  }
  processed_ += assignment.task->size();
  if (context_.settings.progress) {
    context_.settings.progress(processed_);
  }
}

std::shared_ptr<Task> Job::new_task(Operation operation, const Scheme& scheme, Secret key,
                                    bool direct) {
  auto task =
      std::make_shared<Task>(Task{operation, scheme, context_.settings.kernel, std::move(key)});
  const PoolTraits nodes = pool().traits();
  const bool writes = nodes.inherits_input ? nodes.inherits_output : output().seekable();
  // For an input in memory, it is the writing that pays.
  if (!direct || !input().is_for_any_thread() || (!writes && input().file() == nullptr) ||
      !(shared_ || nodes.inherits_input || nodes.reaches_storage())) {
    return task;
  }
  task->storage = this;
  task->returns_output = !writes;
  task->inherited = nodes.inherits_input;
  task->shared = shared_;
  task->paging = shared_ ? std::optional(Paging()) : std::nullopt;
  // Without the bytes, only a digest lets two results be compared.
  if (writes && (shared_ || settings().schedule.recheck)) {
    task->wants_digest = true;
    task->receipt_key = shared_output_.receipt_key();
  }
  return task;
}

bool Job::has_arrived(std::uint64_t size) {
  starved_ = !input().await(size);
  return !starved_;
}

bool Job::load_piece(Task& task, std::uint64_t offset, std::uint64_t size, std::size_t spare_room) {
  if (const std::optional<std::uint64_t> total = input().size()) {
    size = std::min(size, *total - offset);
  }
  if (task.storage == nullptr) {
    task.data = input().take(offset, size, spare_room);
    size = task.data.size() - spare_room;
  }
  task.pieces = {{.size = size, .read_offset = offset}};
  return !input().has_byte_at(offset + size);
}

void Job::put(std::uint64_t offset, const Buffer& data) {
  if (data.size() == 0) {
    return;
  }
  settings().caller.pulse();
  if (shared_) {
    shared_output_.note(offset, data.bytes());
  }
  if (output().seekable()) {
    writer_.write(offset, data);
    return;
  }
  held_.emplace(offset, data);
  held_bytes_ += data.size();
  if (!withholds_) {
    release();
  }
}

void Job::release() {
  withholds_ = false;
  while (const auto ready = held_.extract(written_)) {
    writer_.write(written_, ready.mapped());
    written_ += ready.mapped().size();
    held_bytes_ -= ready.mapped().size();
  }
}

void Job::read(std::uint64_t offset, MutableBytes out) { input().read(offset, out); }

void Job::write(std::uint64_t offset, ByteView bytes) { output().write(offset, bytes); }

}  // namespace counterchain
