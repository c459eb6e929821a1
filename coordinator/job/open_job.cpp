#include "coordinator/job/jobs.hpp"

#include <algorithm>

#include "common/format/segment/partial.hpp"
#include "common/format/segment/segment.hpp"
#include "common/task/segment_cursor.hpp"

namespace counterchain {
namespace {

Buffer zeros(std::size_t size) {
  Buffer buffer(size);
  std::ranges::fill(buffer.bytes(), 0);
  return buffer;
}

void add_to(std::vector<Damage>& list, const Damage& damage) {
  Damage* previous = list.empty() ? nullptr : &list.back();
  if (previous != nullptr && previous->cause == damage.cause &&
      previous->first_segment + previous->segments == damage.first_segment) {
    previous->segments += damage.segments;
    previous->length += damage.length;
  } else {
    list.push_back(damage);
  }
}

class OpenJob final : public StreamJob {
 public:
  OpenJob(const Container& container, const JobContext& context, const OpenSettings& settings,
          Operation operation)
      : StreamJob(context),
        container_(container),
        operation_(operation),
        salvage_(settings.salvage),
        begin_(settings.offset),
        end_(begin_ + std::min(settings.length, ~begin_)),
        cursor_(container, operation) {}

  OpenReport run() {
    if (const std::optional<std::uint64_t> size = input().size()) {
      cursor_.seek(geometry_.segment_for(begin_, *size));
      if (!input().is_device()) {
        output().resize(clip(geometry_.most_plaintext_in(*size)) - begin_);
      }
    }
    report_.stats = run_tasks();
    end_at_first_loss();
    if (reached_ < begin_ && report_.damage.empty()) {
      throw Error(Failure::usage,
                  {"{} {} is beyond the end of the plaintext, which has {} bytes",
                   Setting{"offset"}, std::to_string(begin_), std::to_string(reached_)});
    }
    report_.stats.bytes = clip(reached_) - begin_;
    output().resize(report_.stats.bytes);
    return report_;
  }

  bool examines_failed_reads() const override {
    return (salvage_ && input().size()) || input().is_device();
  }

 private:
  struct Unsettled {
    // The input ends with it.
    bool last = false;
    // Otherwise it is read only to show that the damaged ones before it existed.
    bool wanted = true;
    std::uint64_t stored_size = 0;
    bool answered = false;
    std::uint64_t plaintext_size = 0;
    Diagnosis diagnosis;
  };

  std::optional<Assignment> next_task() override {
    const bool needs_proof = unsettled_.empty() && !suspected_.empty();
    while (!ended_ && (!past_range_ || needs_proof) && !backlogged() &&
           has_arrived(geometry_.stride())) {
      const std::uint64_t index = cursor_.index();
      const bool wholly_wanted = start_of(index) >= begin_ && start_of(index + 1) <= end_;
      // What is on a device has no known size, so neither has the output.
      const auto [size, last, payload] =
          load_segment(wholly_wanted && !input().is_device() ? direct_payload() : Payload());
      if (start_of(index + 1) <= begin_ && !last) {
        cursor_.seek(index + 1);
        continue;
      }
      Task task = cursor_.next(size, last, payload);
      std::get<Segment>(task.work).piece.write_offset = clip(start_of(index)) - begin_;
      unsettled_[index] = {.last = last, .wanted = !past_range_, .stored_size = size};
      past_range_ = start_of(index + 1) >= end_;
      ended_ = last;
      return assign(index, std::move(task));
    }
    return std::nullopt;
  }

  Load load_segment(const Payload& payload) {
    const std::uint64_t offset = cursor_.read_offset();
    try {
      return load(payload, offset, geometry_.stride());
    } catch (const Error&) {
      if (!examines_failed_reads()) {
        throw;
      }
    }
    // Zeros fail authentication, and so have the segment examined.
    const std::uint64_t size = std::min(geometry_.stride(), *input().size() - offset);
    return {size, !input().has_byte_at(offset + size), {zeros(size)}};
  }

  std::uint64_t start_of(std::uint64_t index) const { return geometry_.plaintext_start(index); }
  std::uint64_t clip(std::uint64_t offset) const { return std::clamp(offset, begin_, end_); }

  void on_result(const Assignment& assignment, const Result& result) override {
    const auto found = unsettled_.find(assignment.id);
    if (found == unsettled_.end()) {
      return;
    }
    Unsettled& segment = found->second;
    segment.answered = true;
    if (result.forged || !result.faults.empty()) {
      segment.diagnosis = examine(assignment, segment.last);
      ended_ = ended_ || (!salvage_ && segment.diagnosis.cause);
    } else if (operation_ == Operation::open) {
      segment.plaintext_size = result.size;
      put_wanted_part(assignment.id, result.data);
    }
    // In order, so that the damage reported is the first, after all that came before it.
    while (!unsettled_.empty() && unsettled_.begin()->second.answered) {
      const auto settled = unsettled_.extract(unsettled_.begin());
      settle(settled.key(), settled.mapped());
    }
  }

  Diagnosis examine(const Assignment& assignment, bool last) const {
    const auto& task = std::get<Segment>(assignment.task->work);
    if (!input().size()) {
      return diagnose(container_, assignment.id, last, task.payload.data.bytes());
    }
    const Buffer stored(task.size());
    const std::uint64_t start = task.piece.read_offset;
    std::size_t done = 0;
    try {
      // A sector at a time, so that all before a bad one is had.
      for (constexpr std::size_t sector = 4 * kibibyte; done < stored.size();) {
        const std::size_t count = std::min(stored.size() - done, sector - (start + done) % sector);
        input().read(start + done, stored.bytes().subspan(done, count));
        done += count;
      }
    } catch (const Error&) {
      input().check_unchanged();
      return diagnose_unreadable(container_, assignment.id, stored.bytes().first(done));
    }
    return diagnose(container_, assignment.id, last, stored.bytes());
  }

  // How much plaintext a damaged segment had at least, if it existed.
  std::uint64_t lost_in(const Unsettled& segment) const {
    const Place place = segment.diagnosis.place;
    if (!segment.last) {
      return place == Place::last ? 0 : container_.segment_size;
    }
    const std::uint64_t least = least_plaintext_size(container_.scheme, segment.stored_size);
    // A last segment ends where the input does, unless something shows otherwise.
    const bool fits = !input().is_device() &&
                      sealed_segment_size(container_.scheme, least) == segment.stored_size;
    return place == Place::inner || fits ? least : 0;
  }

  void settle(std::uint64_t index, const Unsettled& segment) {
    const auto& [cause, plaintext, place] = segment.diagnosis;
    // An inner segment proves that one more follows it, and the header that there is a first.
    const bool is_due = index == 0 || (report_.segments != 0 && suspected_.empty());
    const bool exists = !cause || place != Place::unproven || (segment.last && is_due);
    ++report_.segments;
    const std::uint64_t start = start_of(index);
    if (plaintext) {
      reached_ = start + plaintext->size();
    } else {
      reached_ = start + (cause ? lost_in(segment) : segment.plaintext_size);
    }
    if (cause && segment.wanted && !(cause == Damage::Cause::extended && input().is_device())) {
      suspect(plaintext ? Damage{*cause, index + 1, 0, reached_, 0}
                        : Damage{*cause, index, 1, clip(start), clip(reached_) - clip(start)});
    }
    if (exists) {
      confirm_losses();
    }
    if (plaintext) {
      put_wanted_part(index, *plaintext);
    }
    if (place == Place::last) {
      ended_ = true;
      unsettled_.clear();
    }
  }

  // What fails may be no part of the sealed file, but only follow it, until a later segment is
  // found.
  void suspect(const Damage& damage) {
    if (!salvage_) {
      const bool may_be_past_end = input().is_device() && begin_ != 0 && report_.segments == 1;
      throw damage_error(input().name(), damage,
                         may_be_past_end
                             ? Phrase(", or {} is past the sealed file's end", Setting{"offset"})
                             : "");
    }
    add_to(suspected_, damage);
  }

  void confirm_losses() {
    for (const Damage& damage : std::exchange(suspected_, {})) {
      add_to(report_.damage, damage);
      if (operation_ == Operation::verify) {
        continue;
      }
      const Buffer filling = zeros(std::min<std::uint64_t>(damage.length, mebibyte));
      for (std::uint64_t done = 0; done < damage.length; done += filling.size()) {
        put(damage.offset + done - begin_,
            filling.part(0, std::min(filling.size(), damage.length - done)));
      }
    }
  }

  // Nothing shows how much of what has failed since was ever sealed.
  void end_at_first_loss() {
    if (suspected_.empty()) {
      return;
    }
    const Damage& first = suspected_.front();
    const bool unreadable = first.cause == Damage::Cause::unreadable;
    report_.damage.push_back(
        {unreadable ? first.cause : Damage::Cause::end, first.first_segment, 1, first.offset, 0});
    report_.segments = first.first_segment + 1;
    reached_ = first.offset;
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
  SegmentCursor cursor_;
  const Geometry& geometry_ = cursor_.geometry();
  bool past_range_ = false;
  bool ended_ = false;
  std::map<std::uint64_t, Unsettled> unsettled_;
  // The damage since the last segment that is known to belong to the sealed file.
  std::vector<Damage> suspected_;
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
  return OpenJob(container, context, settings, Operation::open).run();
}

OpenReport verify_sealed(const Container& container, Input& input, Pool& pool,
                         const JobSettings& settings) {
  NoOutput nowhere;
  const JobContext context{input, nowhere, pool, settings};
  return OpenJob(container, context, {.salvage = true}, Operation::verify).run();
}

}  // namespace counterchain
