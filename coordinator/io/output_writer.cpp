#include "coordinator/io/output_writer.hpp"

namespace counterchain {

void OutputWriter::write(std::uint64_t offset, const Buffer& data) {
  if (may_start_ && written_at_once_ >= mebibyte && output_.file() != nullptr) {
    may_start_ = false;
    try {
      thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Under a limit on threads, the job's own goes on writing.
    }
  }
  if (!thread_.joinable()) {
    output_.write(offset, data.bytes());
    written_at_once_ += data.size();
    return;
  }
  // Enough that the thread need not sleep, and few enough to stay in the cache.
  constexpr std::size_t most_unwritten = 3;
  wait_until_fewer_than(most_unwritten);
  {
    const std::scoped_lock lock(mutex_);
    unwritten_.emplace_back(offset, data);
  }
  changed_.notify_all();
}

void OutputWriter::check() const {
  if (const std::scoped_lock lock(mutex_); failure_) {
    std::rethrow_exception(failure_);
  }
}

void OutputWriter::finish() {
  may_start_ = false;
  wait_until_fewer_than(1);
  thread_ = {};
}

void OutputWriter::serve(const std::stop_token& stop) {
  const Caller until_stopped{.on_pulse = [&stop] {
    if (stop.stop_requested()) {
      throw Error(Failure::io, "the job has ended");
    }
  }};
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !unwritten_.empty(); }) && !stop.stop_requested()) {
    const auto [offset, data] = unwritten_.front();
    lock.unlock();
    try {
      output_.write_for(until_stopped, offset, data.bytes());
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      changed_.notify_all();
      return;
    }
    lock.lock();
    unwritten_.pop_front();
    changed_.notify_all();
  }
}

void OutputWriter::wait_until_fewer_than(std::size_t writes) {
  const auto is_over = [&] {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::duration<double>(pulse_seconds),
                             [&] { return failure_ || unwritten_.size() < writes; });
  };
  while (!is_over()) {
    caller_.pulse();
  }
  check();
}

}  // namespace counterchain
