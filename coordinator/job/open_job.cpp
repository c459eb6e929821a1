#include "coordinator/job/open_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/segment/segment.hpp"

namespace counterchain {
namespace {

class NoOutput final : public Output {
 public:
  bool seekable() const override { return true; }
  void write(std::uint64_t /*offset*/, ByteView /*bytes*/) override {}
};

class OpenJob final : public Job {
 public:
  OpenJob(const Container& container, const JobContext& context, const OpenSettings& settings,
          Operation operation)
      : Job(context),
        container_(container),
        operation_(operation),
        salvage_(settings.salvage),
        begin_(settings.offset),
        end_(begin_ + std::min(settings.length, ~begin_)),
        stride_(sealed_segment_size(container.scheme, container.segment_size)) {}

  OpenReport run() {
    if (const std::optional<std::uint64_t> size = input().size()) {
      const std::uint64_t body = *size - container_.header_bytes.size();
      const std::uint64_t last = body == 0 ? 0 : (body - 1) / stride_;
      // Only the last segment can prove that an offset lies beyond the end.
      next_index_ = std::min(begin_ / container_.segment_size, last);
      output().resize(clip(start_of(last) + most_plaintext_in(body - last * stride_)) - begin_);
    }
    report_.stats = run_tasks();
    if (reached_ < begin_ && report_.damage.empty()) {
      throw Error(Failure::usage,
                  fmt::format("--offset {} is beyond the end of the plaintext, which has {} bytes",
                              begin_, reached_));
    }
    report_.stats.bytes = clip(reached_) - begin_;
    output().resize(report_.stats.bytes);
    return report_;
  }

  std::optional<Assignment> next() override {
    while (!ended_ && !backlogged()) {
      const std::uint64_t index = next_index_++;
      const bool wholly_wanted = start_of(index) >= begin_ && start_of(index + 1) <= end_;
      const auto task = new_task(operation_, container_.scheme, {}, wholly_wanted);
      const bool last =
          load_piece(*task, container_.header_bytes.size() + index * stride_, stride_);
      if (start_of(index + 1) <= begin_ && !last) {
        continue;
      }
      ended_ = last || start_of(index + 1) >= end_;
      task->key = container_.keys.for_segment(container_.scheme, index, last);
      task->pieces[0].write_offset = clip(start_of(index)) - begin_;
      unsettled_[index].last = last;
      return Assignment{index, task};
    }
    return std::nullopt;
  }

 private:
  struct Segment {
    bool last = false;
    bool answered = false;
    std::uint64_t size = 0;
    std::optional<Damage::Cause> cause;
    // Of one that is authentic but ends the file wrongly.
    std::optional<Buffer> plaintext;
  };

  std::uint64_t start_of(std::uint64_t index) const { return index * container_.segment_size; }
  std::uint64_t clip(std::uint64_t offset) const { return std::clamp(offset, begin_, end_); }

  // Padding hides the exact size until the segment is decrypted.
  std::uint64_t most_plaintext_in(std::uint64_t stored) const {
    const Scheme& scheme = container_.scheme;
    const std::uint64_t slack = scheme.mode().padded ? scheme.cipher().block_size - 1 : 0;
    const std::uint64_t added = sealed_segment_size(scheme, 0);
    return stored < added ? 0 : std::min(stored - added + slack, container_.segment_size);
  }

  void on_result(const Assignment& assignment, const Result& result,
                 std::size_t /*node*/) override {
    const auto found = unsettled_.find(assignment.id);
    if (found == unsettled_.end()) {
      return;
    }
    Segment& segment = found->second;
    segment.answered = true;
    if (result.forged) {
      examine(assignment, segment);
      ended_ = ended_ || !salvage_;
    } else {
      segment.size = operation_ == Operation::verify_segment
                         ? most_plaintext_in(assignment.task->size())
                         : result.size;
      put_wanted_part(assignment.id, result.data);
    }
    // In order, so that the damage reported is the first, after all that came before it.
    while (!unsettled_.empty() && unsettled_.begin()->second.answered) {
      const auto settled = unsettled_.extract(unsettled_.begin());
      settle(settled.key(), settled.mapped());
    }
  }

  void examine(const Assignment& assignment, Segment& segment) const {
    const Task& task = *assignment.task;
    const Buffer stored = task.storage ? Buffer(task.size()) : task.data;
    if (task.storage) {
      input().read(task.pieces[0].read_offset, stored.bytes());
    }
    const auto [cause, plaintext] =
        diagnose(container_, assignment.id, segment.last, stored.bytes());
    segment.cause = cause;
    segment.size = plaintext ? plaintext->size() : most_plaintext_in(stored.size());
    segment.plaintext = plaintext;
  }

  void settle(std::uint64_t index, const Segment& segment) {
    ++report_.segments;
    reached_ = start_of(index) + segment.size;
    if (!segment.cause) {
      return;
    }
    const bool authentic = segment.plaintext.has_value();
    const Damage damage = authentic ? Damage{*segment.cause, index + 1, 0, reached_, 0}
                                    : Damage{*segment.cause, index, 1, clip(start_of(index)),
                                             clip(reached_) - clip(start_of(index))};
    if (!salvage_) {
      throw Error(
          Failure::damaged, fmt::format("{} is damaged: {}", input().name(), describe(damage)),
          "`counterchain verify` lists all the damage, and `decrypt --salvage` recovers the rest");
    }
    record(damage);
    if (authentic) {
      put_wanted_part(index, *segment.plaintext);
      ended_ = true;
      unsettled_.clear();
    } else if (operation_ == Operation::open_segment) {
      const Buffer zeros(segment.size);
      std::ranges::fill(zeros.bytes(), 0);
      put_wanted_part(index, zeros);
    }
  }

  void record(const Damage& damage) {
    Damage* previous = report_.damage.empty() ? nullptr : &report_.damage.back();
    if (previous != nullptr && previous->cause == damage.cause &&
        previous->first_segment + previous->segments == damage.first_segment) {
      previous->segments += damage.segments;
      previous->length += damage.length;
    } else {
      report_.damage.push_back(damage);
    }
  }

  void put_wanted_part(std::uint64_t index, const Buffer& plaintext) {
    const std::uint64_t from = clip(start_of(index));
    const std::uint64_t to = clip(start_of(index) + plaintext.size());
    if (from < to) {
      put(from - begin_, plaintext.part(from - start_of(index), to - from));
    }
  }

  const Container& container_;
  Operation operation_;
  bool salvage_;
  // The plaintext wanted.
  std::uint64_t begin_;
  std::uint64_t end_;
  std::uint64_t stride_;
  std::uint64_t next_index_ = 0;
  bool ended_ = false;
  std::map<std::uint64_t, Segment> unsettled_;
  // The end of the last settled segment's plaintext.
  std::uint64_t reached_ = 0;
  OpenReport report_;
};

}  // namespace

StoredHeader read_header(Input& input) {
  std::uint64_t position = 0;
  return read_header(
      [&](MutableBytes out) {
        const std::size_t count = input.read(position, out);
        position += count;
        return count;
      },
      input.name());
}

OpenReport open_sealed(const Container& container, const JobContext& context,
                       const OpenSettings& settings) {
  return OpenJob(container, context, settings, Operation::open_segment).run();
}

OpenReport verify_sealed(const Container& container, Input& input, Pool& pool,
                         const JobSettings& settings) {
  NoOutput nowhere;
  const JobContext context{input, nowhere, pool, settings};
  return OpenJob(container, context, {.salvage = true}, Operation::verify_segment).run();
}

}  // namespace counterchain
