#include "coordinator/job/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/units.hpp"
#include "common/crypto/mode/keyed_scheme.hpp"
#include "coordinator/io/held_input.hpp"
#include "coordinator/job/dealing.hpp"

namespace counterchain {
namespace {

constexpr std::uint64_t least_task_size = 256;
// Of one chain: one running, one waiting, and one on its way in each direction.
// Waiting for each reply would leave the link carrying data in only one direction at a time.
constexpr unsigned most_tasks_out = 4;

std::uint64_t body_size_of(const RawMessage& message, Direction direction,
                           std::uint64_t input_size) {
  return direction == Direction::encrypt
             ? input_size + message.scheme.padding_for(message.padding, input_size).size()
             : message.scheme.body_size(input_size);
}

class RawJob final : public StreamJob {
 public:
  RawJob(const RawMessage& message, Direction direction, const JobContext& context)
      : StreamJob(context),
        message_(message),
        direction_(direction),
        body_size_(input().size() ? body_size_of(message, direction, *input().size())
                                  : unknown_size),
        keyed_(message.scheme.for_body(body_size_), message.key.view()),
        sizes_(scheme().sizes()),
        cut_(scheme().cut_when_gathering(direction)),
        trailer_(sizes_.trailer) {}

  JobStats run() {
    const auto read = [&](std::uint64_t offset, MutableBytes out) { input().read(offset, out); };
    const double started = now();
    layout_ = encrypts() ? keyed_.plan_encryption(message_.iv, body_size_)
                         : keyed_.plan_unchecked_decryption(message_.iv, body_size_, read);
    // Counter Chain's decryption checks the MAC as it plans.
    Timeline::Step mac{"MAC", started, now()};
    keyed_.associate(layout_, message_.associated_data);
    if (scheme().mode().has_tag && !encrypts()) {
      withhold();
    }
    deal_spans();
    if (body_size_ != unknown_size) {
      output().resize(encrypts() ? sizes_.head + body_size_ + sizes_.trailer : body_size_);
    }
    if (encrypts()) {
      put(0, Buffer::copied(layout_.head));
    }
    JobStats stats = run_tasks();
    if (scheme().mode().gather != nullptr && cut_ == Cut::anywhere) {
      layout_.spans[0].state = gathered_;
    }
    if (encrypts()) {
      mac.start = now();
      trailer_ = keyed_.join(layout_);
      stats.timeline.end = mac.end = now();
      put(sizes_.head + body_size_, Buffer::copied(trailer_));
    } else {
      finish_plaintext();
    }
    stats.bytes = body_size_ - padding_size_;
    if (cut_ == Cut::by_process) {
      stats.mac = trailer_;
      stats.timeline.steps.push_back(mac);
    }
    return stats;
  }

 private:
  // Spans that travel together, so that their node runs them side by side. Unless the message can
  // be cut anywhere, a lane's tasks are a chain.
  struct Lane {
    std::vector<std::size_t> spans;
    std::optional<std::size_t> node;
    std::uint64_t task_size = 0;
    std::uint64_t tasks_cut = 0;
    unsigned tasks_out = 0;
    bool is_cut_up = false;

    bool is_ready() const { return !is_cut_up && tasks_out < most_tasks_out; }
  };

  std::optional<Assignment> next_task() override {
    const auto lane = std::ranges::min_element(
        lanes_, {}, [](const Lane& each) { return std::pair(!each.is_ready(), each.tasks_cut); });
    // Processes fill the output from many places at once, so their backlog does not drain.
    if (lane == lanes_.end() || !lane->is_ready() || (backlogged() && cut_ != Cut::by_process)) {
      return std::nullopt;
    }
    size_tasks_of(*lane);
    if (!input().size() && !has_arrived(piece_size(*lane) + stored_trailer_size())) {
      return std::nullopt;
    }
    Spans work = input().size() ? cut_seekable(*lane) : cut_stream(piece_size(*lane));
    Processes processes;
    lane->is_cut_up = true;
    for (std::size_t i = 0; i < work.pieces.size(); ++i) {
      if (cut_ == Cut::by_process) {
        processes.set(lane->spans[i]);
      }
      Piece& piece = work.pieces[i];
      SpanPlan& span = layout_.spans[lane->spans[i]];
      if (cut_ == Cut::anywhere || lane->tasks_cut == 0) {
        work.states.push_back(span.state);
      }
      piece.write_offset = span.offset + (encrypts() ? sizes_.head : 0);
      span.offset += piece.size;
      span.size -= piece.size;
      lane->is_cut_up &= span.size == 0;
    }
    if (cut_ == Cut::anywhere) {
      skip_past(work);
    } else {
      work.place = {static_cast<unsigned>(lane - lanes_.begin()), lane->tasks_cut, lane->is_cut_up};
      ++lane->tasks_out;
    }
    ++lane->tasks_cut;
    Assignment assignment =
        assign(next_id_++, {.scheme = scheme(), .key = message_.key, .work = std::move(work)});
    assignment.preferred_node = lane->node;
    assignment.processes = processes;
    return assignment;
  }

  bool encrypts() const { return direction_ == Direction::encrypt; }
  const Scheme& scheme() const { return keyed_.scheme(); }
  std::size_t stored_trailer_size() const { return encrypts() ? 0 : sizes_.trailer; }
  std::size_t block_size() const { return scheme().cipher().block_size; }

  // Of each of a task's pieces, in whole blocks.
  std::uint64_t piece_size(const Lane& lane) const {
    return divide_rounding_up(lane.task_size, lane.spans.size() * block_size()) * block_size();
  }

  // The processes of `cc` go to the nodes' threads in turn, and each thread's share is one chain.
  void deal_spans() {
    const std::vector<std::size_t> slots = thread_slots(pool());
    // Skipping would run the generator a second time, for nobody else's benefit.
    if (cut_ == Cut::anywhere && scheme().generator() && slots.size() == 1) {
      cut_ = Cut::in_order;
    }
    lanes_.resize(std::min(slots.size(), layout_.spans.size()));
    for (std::size_t span = 0; span < layout_.spans.size(); ++span) {
      const std::size_t lane = span % lanes_.size();
      lanes_[lane].spans.push_back(span);
      if (cut_ == Cut::by_process) {
        lanes_[lane].node = slots[lane];
      }
    }
    threads_per_lane_ = cut_ == Cut::anywhere ? slots.size() : 1;
  }

  void note_queueing(double seconds) override { queued_seconds_ = seconds; }

  // What is left is cut into equal tasks, and as many for each of the lane's threads.
  void size_tasks_of(Lane& lane) const {
    if (settings().task_size != 0) {
      lane.task_size = settings().task_size;
    } else if (lane.tasks_cut % threads_per_lane_ == 0) {
      std::uint64_t left = 0;
      for (const std::size_t span : lane.spans) {
        left += layout_.spans[span].size;
      }
      const std::uint64_t share =
          std::max<std::uint64_t>(1, divide_rounding_up(left, threads_per_lane_));
      const std::uint64_t most =
          task_size_for(pool(), body_size_, lanes_.size() * threads_per_lane_, queued_seconds_);
      lane.task_size =
          std::max(least_task_size, divide_rounding_up(share, divide_rounding_up(share, most)));
    }
  }

  Spans cut_seekable(const Lane& lane) {
    const std::uint64_t step = piece_size(lane);
    Spans work{direction_};
    bool ends_body = false;
    for (const std::size_t index : lane.spans) {
      const SpanPlan& span = layout_.spans[index];
      // A block or two over is better than a task of their own.
      const std::uint64_t size = span.size <= step + 2 * block_size() ? span.size : step;
      work.pieces.push_back({size, span.offset + (encrypts() ? 0 : sizes_.head)});
      ends_body |= size != 0 && span.offset + size == body_size_;
    }
    // Padding is added and removed here, so the task that has it carries its data.
    work.payload = ends_body && scheme().mode().padded ? Payload() : direct_payload();
    if (work.payload.storage == nullptr) {
      work.payload.data = Buffer(work.size());
      MutableBytes rest = work.payload.data.bytes();
      for (const Piece& piece : work.pieces) {
        input().read(piece.read_offset, rest.first(piece.size));
        input().forget(piece.read_offset, piece.size);
        rest = rest.subspan(piece.size);
      }
    }
    if (ends_body && encrypts()) {
      pad(work.payload.data, *input().size());
    }
    return work;
  }

  Spans cut_stream(std::uint64_t step) {
    SpanPlan& span = layout_.spans[0];
    // The last piece brings all of the trailer.
    const std::uint64_t most = step + stored_trailer_size();
    const bool last = !input().has_byte_at(span.offset + most);
    const Load loaded = load({}, span.offset, last ? most : step, block_size());
    const std::uint64_t input_size = span.offset + loaded.size;
    if (last) {
      body_size_ = body_size_of(message_, direction_, input_size);
      span.size = body_size_ - span.offset;
      copy_bytes(loaded.payload.data.bytes().subspan(span.size, stored_trailer_size()), trailer_);
    }
    const Buffer data = loaded.payload.data.part(0, last ? span.size : loaded.size);
    if (last && encrypts()) {
      pad(data, input_size);
    }
    return {.direction = direction_, .pieces = {{data.size(), span.offset}}, .payload = {data}};
  }

  void pad(const Buffer& data, std::uint64_t plaintext_size) {
    const Bytes padding = scheme().padding_for(message_.padding, plaintext_size);
    padding_size_ = padding.size();
    copy_bytes(padding, data.bytes().last(padding.size()));
  }

  // With block keys, this runs the generator ahead by one piece, and the piece's node generates the
  // same keys again. The keys are thus never all in memory or on the wire.
  void skip_past(const Spans& work) {
    SpanPlan& span = layout_.spans[0];
    if (span.size == 0) {
      return;
    }
    const Piece& piece = work.pieces[0];
    Bytes last_block(block_size());
    if (work.payload.storage == nullptr) {
      copy_bytes(work.payload.data.bytes().last(block_size()), last_block);
    } else {
      input().read(piece.read_offset + piece.size - block_size(), last_block);
    }
    keyed_.skip(span.state.writable(), piece.size, last_block);
  }

  void on_result(const Assignment& assignment, const Result& result) override {
    if (result.forged) {
      throw_forged_message(scheme());
    }
    if (const auto& work = std::get<Spans>(assignment.task->work); !work.payload.stores_output()) {
      put_pieces(work.pieces, result.data);
    }
    if (scheme().mode().gather != nullptr && cut_ == Cut::anywhere) {
      keyed_.gather(gathered_, result.states[0]);
    }
    if (const std::optional<ChainPlace>& place = assignment.demands.place) {
      Lane& lane = lanes_[place->chain];
      --lane.tasks_out;
      for (std::size_t i = 0; place->is_last && i < lane.spans.size(); ++i) {
        layout_.spans[lane.spans[i]].state = result.states[i];
      }
    }
  }

  void put_pieces(const std::vector<Piece>& pieces, const Buffer& data) {
    std::size_t at = 0;
    for (const Piece& piece : pieces) {
      if (!encrypts() && scheme().mode().padded && piece.size != 0 &&
          piece.write_offset + piece.size == body_size_) {
        padded_end_ = data.part(at, piece.size);
      } else {
        put(piece.write_offset, data.part(at, piece.size));
      }
      at += piece.size;
    }
  }

  // The tag comes first, so that a forgery learns nothing from the padding.
  void finish_plaintext() {
    if (input().size() && !trailer_.empty()) {
      input().read(sizes_.head + body_size_, trailer_);
    }
    keyed_.check_tag(layout_, trailer_);
    padding_size_ = scheme().padding_in(message_.padding, padded_end_.bytes());
    put(body_size_ - padded_end_.size(), padded_end_.part(0, padded_end_.size() - padding_size_));
    release();
    output().resize(body_size_ - padding_size_);
  }

  const RawMessage& message_;
  Direction direction_;
  std::uint64_t body_size_;
  KeyedScheme keyed_;
  Sizes sizes_;
  Cut cut_;
  Bytes trailer_;
  // Each span shrinks from its front as tasks are cut from it.
  Layout layout_;
  Secret gathered_;
  Buffer padded_end_;
  std::vector<Lane> lanes_;
  std::size_t threads_per_lane_ = 1;
  double queued_seconds_ = 0;
  std::uint64_t next_id_ = 0;
  std::size_t padding_size_ = 0;
};

// The most input that this job can take, if it has to hold the message.
std::uint64_t input_limit(const RawMessage& message, Direction direction,
                          const JobContext& context) {
  const Cut cut = message.scheme.cut_when_gathering(direction);
  const bool has_tag = message.scheme.mode().has_tag;
  // Processes end out of order, and plaintext waits for its tag.
  const bool needs_file = cut == Cut::by_process || (has_tag && direction == Direction::decrypt);
  const bool needs_size = cut == Cut::by_process ||
                          (has_tag && (cut != Cut::anywhere || message.scheme.sizes().head != 0));
  const bool holds_output = needs_file && !context.output.seekable();
  if (!holds_output && (!needs_size || context.input.size())) {
    return unknown_size;
  }
  return direction == Direction::encrypt
             ? max_held_message_size
             : message.scheme.message_size(Padding::pkcs7, max_held_message_size);
}

void check_limit(const Scheme& scheme, std::uint64_t size, std::uint64_t limit) {
  if (size > limit) {
    throw Error(
        Failure::usage,
        fmt::format("this raw {} message has to be held in memory, and is over the limit of {}",
                    scheme.mode().name, format_size(limit / mebibyte * mebibyte)),
        {"read a file and write to {}, or seal it: leave out {}", Setting{"o", "FILE"},
         Setting{"raw"}});
  }
}

}  // namespace

JobStats run_raw(const RawMessage& message, Direction direction, const JobContext& context) {
  Input& input = context.input;
  const std::uint64_t limit = input_limit(message, direction, context);
  check_limit(message.scheme, input.size().value_or(0), limit);
  // A stream so short that it may be one block is measured too, since block keys treat that apart.
  if (input.size() || (limit == unknown_size && input.has_byte_at(max_block_size))) {
    return RawJob(message, direction, context).run();
  }
  HeldInput held(input, limit);
  check_limit(message.scheme, *held.size(), limit);
  return RawJob(message, direction, {held, context.output, context.pool, context.settings}).run();
}

}  // namespace counterchain
